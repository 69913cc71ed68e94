# gputally::session needs prometheus-cpp, which a program that only writes PerfData can do without.
include(${CMAKE_CURRENT_LIST_DIR}/gputally-perfdata.cmake)
find_package(prometheus-cpp CONFIG QUIET)
if(prometheus-cpp_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/gputally-session.cmake)
elseif("session" IN_LIST gputally_FIND_COMPONENTS)
  set(gputally_FOUND FALSE)
  set(gputally_NOT_FOUND_MESSAGE "gputally::session needs prometheus-cpp (Debian: prometheus-cpp-dev)")
endif()
