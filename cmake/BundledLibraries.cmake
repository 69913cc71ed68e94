# The libraries, built from Debian's source packages for any target.
include(ExternalProject)
set(gputally_bundled civetweb cli11 fmtlib libisal libxcrypt openssl prometheus-cpp spdlog tomlplusplus yaml-cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND gputally_bundled nghttp2 nlohmann-json3 protozero)
endif()
gputally_fetch_sources(${gputally_bundled})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

add_library(gputally_headers INTERFACE)
target_include_directories(gputally_headers SYSTEM INTERFACE ${cli11_source}/include ${spdlog_source}/include
                                                             ${tomlplusplus_source}/include)
foreach(name IN ITEMS CLI11::CLI11 spdlog::spdlog_header_only tomlplusplus::tomlplusplus)
  add_library(${name} ALIAS gputally_headers)
endforeach()

# bundle(name SOURCES glob... INCLUDE folder...) makes the static library gputally_<name>.
function(bundle name)
  cmake_parse_arguments(ARG "" "" "SOURCES;INCLUDE" ${ARGN})
  file(GLOB files ${ARG_SOURCES})
  add_library(gputally_${name} STATIC ${files})
  target_include_directories(gputally_${name} SYSTEM PUBLIC ${ARG_INCLUDE})
  target_compile_options(gputally_${name} PRIVATE -fPIC -ffunction-sections -fdata-sections -w)
  set_target_properties(gputally_${name} PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
endfunction()

bundle(fmt SOURCES ${fmtlib_source}/src/format.cc INCLUDE ${fmtlib_source}/include)
# Clang 20 refuses how fmt 10 checks spdlog's format strings. The other builds check ours.
target_compile_definitions(gputally_fmt PUBLIC $<$<CXX_COMPILER_ID:Clang>:FMT_CONSTEVAL=>)
add_library(fmt::fmt ALIAS gputally_fmt)

bundle(yaml SOURCES ${yaml-cpp_source}/src/*.cpp INCLUDE ${yaml-cpp_source}/include)
target_compile_definitions(gputally_yaml PUBLIC YAML_CPP_STATIC_DEFINE)
target_compile_options(gputally_yaml PRIVATE -Os -include cstdint) # which GCC 15 no longer brings along
set_target_properties(gputally_yaml PROPERTIES UNITY_BUILD OFF)
add_library(yaml-cpp::yaml-cpp ALIAS gputally_yaml)

set(generated ${PROJECT_BINARY_DIR}/bundled/include)
file(CONFIGURE OUTPUT ${generated}/prometheus/detail/core_export.h CONTENT "#define PROMETHEUS_CPP_CORE_EXPORT\n")
bundle(prometheus_cpp SOURCES ${prometheus-cpp_source}/core/src/*.cc ${prometheus-cpp_source}/core/src/detail/*.cc
                      INCLUDE ${prometheus-cpp_source}/core/include ${generated})
add_library(prometheus-cpp::core ALIAS gputally_prometheus_cpp)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(gputally_json INTERFACE)
  target_include_directories(gputally_json SYSTEM INTERFACE ${nlohmann-json3_source}/include)
  add_library(nlohmann_json::nlohmann_json ALIAS gputally_json)

  file(CONFIGURE OUTPUT ${generated}/nghttp2/nghttp2ver.h
       CONTENT "#define NGHTTP2_VERSION \"\"\n#define NGHTTP2_VERSION_NUM 0\n") # nothing asks for them
  bundle(libnghttp2 SOURCES ${nghttp2_source}/lib/*.c INCLUDE ${nghttp2_source}/lib/includes ${generated})
  target_compile_definitions(gputally_libnghttp2 PUBLIC NGHTTP2_STATICLIB
    PRIVATE HAVE_ARPA_INET_H HAVE_NETINET_IN_H HAVE_CLOCK_GETTIME HAVE_DECL_CLOCK_MONOTONIC=1)
  target_compile_options(gputally_libnghttp2 PRIVATE -Os)
  set_target_properties(gputally_libnghttp2 PROPERTIES UNITY_BUILD OFF)
endif()

# Of libxcrypt only bcrypt, which is in the public domain. cmake/bcrypt stands in for the rest.
bundle(libcrypt SOURCES ${libxcrypt_source}/lib/crypt-bcrypt.c INCLUDE ${CMAKE_CURRENT_LIST_DIR}/bcrypt)
target_compile_options(gputally_libcrypt PRIVATE -include ${CMAKE_CURRENT_LIST_DIR}/bcrypt/port.h)

# ISA-L's assembly is used on Linux, and its plain C elsewhere.
set(isal_build ${PROJECT_BINARY_DIR}/bundled/libisal)
set(isal_target arch=noarch)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(isal_target host_cpu=${CMAKE_SYSTEM_PROCESSOR})
endif()
file(MAKE_DIRECTORY ${generated})
file(CREATE_LINK ${libisal_source}/include ${generated}/isa-l SYMBOLIC)
ExternalProject_Add(build_libisal PREFIX bundled SOURCE_DIR ${isal_build} BUILD_IN_SOURCE ON
  DOWNLOAD_COMMAND ${CMAKE_COMMAND} -E copy_directory ${libisal_source} ${isal_build}
  CONFIGURE_COMMAND "" INSTALL_COMMAND "" LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON
  BUILD_COMMAND make -f Makefile.unx -j${cores} lib units=igzip ${isal_target} DEBUG= lib_debug=1
                "CC=${CMAKE_C_COMPILER} -fPIC -w" "AR=${CMAKE_AR}"
  BUILD_BYPRODUCTS ${isal_build}/bin/isa-l.a)
add_library(gputally_libisal INTERFACE)
add_dependencies(gputally_libisal build_libisal)
target_include_directories(gputally_libisal SYSTEM INTERFACE ${generated})
target_link_libraries(gputally_libisal INTERFACE ${isal_build}/bin/isa-l.a)

# OpenSSL with only what a TLS server needs. It reads no configuration file and loads no module.
set(openssl_build ${PROJECT_BINARY_DIR}/bundled/openssl)
set(openssl_target_Linux linux-${CMAKE_SYSTEM_PROCESSOR})
set(openssl_target_Darwin darwin64-arm64 no-asm CPPFLAGS=-DOPENSSL_NO_APPLE_CRYPTO_RANDOM)
set(openssl_target_Windows mingw64 no-asm CPPFLAGS=-DOPENSSL_SYS_WIN_CORE) # with no message boxes
set(left_out apps argon2 aria async autoload-config bf blake2 camellia cast cmac cmp cms comp ct des dgram docs dsa dso
  dtls ec2m engine gost http idea legacy md4 mdc2 module multiblock nextprotoneg ocb ocsp psk quic rc2 rc4 rfc3779
  rmd160 scrypt secure-memory seed shared siphash siv slh-dsa sm2 sm3 sm4 srp srtp ssl-trace tests thread-pool ts
  ui-console whirlpool winstore)
list(TRANSFORM left_out PREPEND no-)
ExternalProject_Add(build_openssl PREFIX bundled SOURCE_DIR ${openssl_source} BINARY_DIR ${openssl_build}
  CONFIGURE_COMMAND perl ${openssl_source}/Configure ${openssl_target_${CMAKE_SYSTEM_NAME}} ${left_out}
                    --openssldir=/etc/ssl CC=${CMAKE_C_COMPILER} AR=${CMAKE_AR} RANLIB=${CMAKE_RANLIB}
                    "CFLAGS=${CMAKE_C_FLAGS} -Os -g0 -fPIC -ffunction-sections -fdata-sections -w"
  BUILD_COMMAND make -j${cores} build_libs INSTALL_COMMAND ""
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON
  BUILD_BYPRODUCTS ${openssl_build}/libssl.a ${openssl_build}/libcrypto.a)
add_library(gputally_openssl INTERFACE)
add_dependencies(gputally_openssl build_openssl)
target_include_directories(gputally_openssl SYSTEM INTERFACE ${openssl_build}/include ${openssl_source}/include)
target_compile_definitions(gputally_openssl INTERFACE NO_SSL_DL)
target_link_libraries(gputally_openssl INTERFACE ${openssl_build}/libssl.a ${openssl_build}/libcrypto.a
                                                 $<$<BOOL:${WIN32}>:ws2_32>)

foreach(package IN LISTS gputally_bundled)
  file(GLOB licence LIST_DIRECTORIES false ${${package}_source}/LICENS* ${${package}_source}/COPYING)
  file(STRINGS ${${package}_source}/.version version)
  string(REGEX REPLACE "^[0-9]+:" "" version ${version})
  install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/${package}-${version} COMPONENT licenses)
endforeach()
