cmake_minimum_required(VERSION 3.21)
project(gputally VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Prometheus exporter for GPUs of every vendor")

option(GPUTALLY_BUILD_TESTS "Build the tests" OFF)
option(GPUTALLY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(GPUTALLY_SANITIZERS "" CACHE STRING "Value for -fsanitize=")
set(GPUTALLY_CIVETWEB_SOURCE "" CACHE PATH
    "civetweb's source folder; when empty, the installed library is used")
set(GPUTALLY_CROSS_SOURCES "" CACHE PATH "The libraries' sources, as scripts/cross lays them out")

# Debian 12's civetweb library crashes with OpenSSL 3, and only Linux has bcrypt in libcrypt.
include(CMakeDependentOption)
cmake_dependent_option(GPUTALLY_TLS "Support --web.config.file" ON
                       "GPUTALLY_CIVETWEB_SOURCE;CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
add_subdirectory(collectors)

# As part of another project, only the libraries are built.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/Packaging.cmake)

if(GPUTALLY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
