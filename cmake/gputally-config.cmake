include(${CMAKE_CURRENT_LIST_DIR}/gputally-perfdata.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gputally-session.cmake)

# Only Monitor::collectable() needs it.
find_package(prometheus-cpp CONFIG QUIET)
if(prometheus-cpp_FOUND)
  set_property(TARGET gputally::session APPEND PROPERTY INTERFACE_LINK_LIBRARIES prometheus-cpp::core)
endif()
