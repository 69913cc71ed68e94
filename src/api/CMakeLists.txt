# The PerfData writer, which needs nothing else of ours.
add_library(gputally_perfdata_writer STATIC perfdata.cpp region_file.cpp)
add_library(gputally::perfdata ALIAS gputally_perfdata_writer)
set_target_properties(gputally_perfdata_writer PROPERTIES EXPORT_NAME perfdata OUTPUT_NAME gputally-perfdata)
target_link_libraries(gputally_perfdata_writer PRIVATE $<BUILD_INTERFACE:gputally_language>)

# Shared, so that it holds the collectors and their libraries, and shows only its header.
add_library(gputally_session SHARED monitor.cpp sampling.cpp session.cpp)
add_library(gputally::session ALIAS gputally_session)
set_target_properties(gputally_session PROPERTIES EXPORT_NAME session OUTPUT_NAME gputally
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(gputally_session PRIVATE gputally_collectors gputally_runtime
                                       INTERFACE $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:prometheus-cpp::core>>)
# A thread that is stuck in a driver may outlive the last monitor.
target_link_options(gputally_session PRIVATE LINKER:-z,nodelete)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gputally)
foreach(library IN ITEMS gputally_perfdata_writer gputally_session)
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  get_target_property(name ${library} EXPORT_NAME)
  install(TARGETS ${library} EXPORT gputally-${name})
  install(EXPORT gputally-${name} NAMESPACE gputally:: DESTINATION ${package_folder})
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gputally-config.cmake DESTINATION ${package_folder})
