find_package(Threads REQUIRED)

if(GPUTALLY_CROSS_SOURCES)
  include(${CMAKE_CURRENT_LIST_DIR}/CrossDependencies.cmake)
else()
  foreach(package IN ITEMS prometheus-cpp fmt)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libplist REQUIRED IMPORTED_TARGET GLOBAL libplist-2.0)
  add_library(gputally_libplist ALIAS PkgConfig::libplist)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return() # the rest is the exporter's alone
  endif()
  foreach(package IN ITEMS CLI11 spdlog tomlplusplus)
    find_package(${package} CONFIG REQUIRED)
  endforeach()
  pkg_check_modules(libisal REQUIRED IMPORTED_TARGET GLOBAL libisal)
  add_library(gputally_libisal ALIAS PkgConfig::libisal)
endif()

# Debian 12's civetweb binary has no IPv6; the same source does when compiled here.
if(GPUTALLY_CIVETWEB_SOURCE)
  add_library(gputally_civetweb STATIC ${GPUTALLY_CIVETWEB_SOURCE}/src/civetweb.c)
  target_include_directories(gputally_civetweb SYSTEM PUBLIC ${GPUTALLY_CIVETWEB_SOURCE}/include)
  target_compile_definitions(gputally_civetweb PRIVATE
    ALTERNATIVE_QUEUE # reuses the first free thread, so that the others stay untouched
    NDEBUG NO_CGI NO_FILES NO_CACHING USE_IPV6 USE_STACK_SIZE=262144
    SOCKET_TIMEOUT_QUANTUM=500) # ms between looks at the stop flag
  if(GPUTALLY_TLS)
    find_package(OpenSSL 3 REQUIRED)
    find_package(yaml-cpp CONFIG REQUIRED)
    pkg_check_modules(libcrypt REQUIRED IMPORTED_TARGET libcrypt)
    # civetweb and src/security both load OpenSSL at run time.
    target_compile_definitions(gputally_civetweb PUBLIC SSL_LIB="libssl.so.3"
                                                 PRIVATE CRYPTO_LIB="libcrypto.so.3" OPENSSL_API_3_0)
  else()
    target_compile_definitions(gputally_civetweb PRIVATE NO_SSL)
  endif()
  if(WIN32)
    # Its own poll() names each socket twice to select(), which can abort Wine 8's server.
    target_compile_definitions(gputally_civetweb PRIVATE HAVE_POLL poll=WSAPoll _WIN32_WINNT=0x0A00)
  else()
    target_compile_definitions(gputally_civetweb PRIVATE REENTRANT_TIME)
  endif()
  target_compile_options(gputally_civetweb PRIVATE -w -Os -ffunction-sections -fdata-sections)
  target_link_libraries(gputally_civetweb PUBLIC Threads::Threads $<$<BOOL:${WIN32}>:ws2_32>)
else()
  find_package(civetweb CONFIG REQUIRED)
  add_library(gputally_civetweb INTERFACE)
  target_link_libraries(gputally_civetweb INTERFACE civetweb::civetweb)
endif()
