cmake_minimum_required(VERSION 3.21)
project(gputally VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Prometheus exporter for GPUs of every vendor")

option(GPUTALLY_BUILD_TESTS "Build the tests" OFF)
option(GPUTALLY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(GPUTALLY_SANITIZERS "" CACHE STRING "Value for -fsanitize=")
option(GPUTALLY_BUNDLED "Build the libraries from source, and link them in" OFF)
set(GPUTALLY_SOURCES ${PROJECT_BINARY_DIR}/sources CACHE PATH "Where libraries' sources are fetched to")
set(GPUTALLY_CIVETWEB_SOURCE "" CACHE PATH "civetweb's source folder; when empty, it is fetched")
set(GPUTALLY_PROTOZERO_SOURCE "" CACHE PATH "The folder with protozero's include folder; when empty, it is fetched")
set(GPUTALLY_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has prometheus_client")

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
