# The libraries: the system's, or with GPUTALLY_BUNDLED, built from source and linked in.
find_package(Threads REQUIRED)

# Sets <package>_source to the folder of each Debian source package, and fetches those that are missing.
function(gputally_fetch_sources)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-source ${GPUTALLY_SOURCES} ${ARGN}
                  COMMAND_ERROR_IS_FATAL ANY)
  foreach(package IN LISTS ARGN)
    set(${package}_source ${GPUTALLY_SOURCES}/${package} PARENT_SCOPE)
  endforeach()
endfunction()

if(GPUTALLY_BUNDLED)
  include(${CMAKE_CURRENT_LIST_DIR}/BundledLibraries.cmake)
else()
  find_package(fmt CONFIG REQUIRED)
  if(NOT PROJECT_IS_TOP_LEVEL)
    find_package(prometheus-cpp CONFIG QUIET) # for Monitor::collectable()
    return() # the rest is the exporter's alone
  endif()
  foreach(package IN ITEMS CLI11 prometheus-cpp spdlog tomlplusplus yaml-cpp)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  if(NOT TARGET yaml-cpp::yaml-cpp) # its name before 0.8
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
  endif()
  find_package(PkgConfig REQUIRED)
  set(libraries libisal libcrypt)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    find_package(nlohmann_json 3 CONFIG REQUIRED)
    list(APPEND libraries libnghttp2)
  endif()
  foreach(library IN LISTS libraries)
    pkg_check_modules(${library} REQUIRED IMPORTED_TARGET GLOBAL ${library})
    add_library(gputally_${library} ALIAS PkgConfig::${library})
  endforeach()

  find_package(OpenSSL 3 REQUIRED)
  add_library(gputally_openssl INTERFACE)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux) # src/http/security/openssl.h says why it is not linked
    string(REGEX MATCH "^[0-9]+" major ${OPENSSL_VERSION})
    target_include_directories(gputally_openssl SYSTEM INTERFACE ${OPENSSL_INCLUDE_DIR})
    target_compile_definitions(gputally_openssl INTERFACE SSL_LIB="libssl.so.${major}"
                                                          CRYPTO_LIB="libcrypto.so.${major}")
  else()
    target_link_libraries(gputally_openssl INTERFACE OpenSSL::SSL)
    target_compile_definitions(gputally_openssl INTERFACE NO_SSL_DL)
  endif()
endif()

# protozero is only headers, which not every system has a package of.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(protozero_source ${GPUTALLY_PROTOZERO_SOURCE})
  if(NOT protozero_source)
    gputally_fetch_sources(protozero)
  endif()
  add_library(gputally_protozero INTERFACE)
  target_include_directories(gputally_protozero SYSTEM INTERFACE ${protozero_source}/include)
endif()

# civetweb is always compiled here. Its packages differ in whether IPv6 and TLS work.
set(civetweb_source ${GPUTALLY_CIVETWEB_SOURCE})
if(NOT civetweb_source)
  gputally_fetch_sources(civetweb)
endif()
set(civetweb_patch ${CMAKE_CURRENT_LIST_DIR}/civetweb-workers.patch)
add_custom_command(OUTPUT civetweb.c DEPENDS ${civetweb_source}/src/civetweb.c ${civetweb_patch}
  COMMAND patch --silent -o civetweb.c ${civetweb_source}/src/civetweb.c ${civetweb_patch} VERBATIM)
add_library(gputally_civetweb STATIC ${CMAKE_CURRENT_BINARY_DIR}/civetweb.c)
target_include_directories(gputally_civetweb PRIVATE ${civetweb_source}/src)
target_include_directories(gputally_civetweb SYSTEM PUBLIC ${civetweb_source}/include)
target_compile_definitions(gputally_civetweb PRIVATE
  ALTERNATIVE_QUEUE # reuses the first free thread
  NDEBUG NO_CGI NO_FILES NO_CACHING OPENSSL_API_3_0 USE_IPV6 USE_STACK_SIZE=262144
  SOCKET_TIMEOUT_QUANTUM=500) # ms between looks at the stop flag
if(WIN32)
  # Its own poll() names each socket twice to select(), which can abort Wine 8's server.
  target_compile_definitions(gputally_civetweb PRIVATE HAVE_POLL poll=WSAPoll _WIN32_WINNT=0x0A00)
else()
  target_compile_definitions(gputally_civetweb PRIVATE REENTRANT_TIME)
endif()
target_compile_options(gputally_civetweb PRIVATE -w -Os -ffunction-sections -fdata-sections)
target_link_libraries(gputally_civetweb PUBLIC gputally_openssl Threads::Threads ${CMAKE_DL_LIBS}
                                               $<$<BOOL:${WIN32}>:ws2_32>)
