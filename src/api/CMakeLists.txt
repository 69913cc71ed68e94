# The PerfData writer, which needs nothing else of ours.
add_library(gputally_perfdata_writer STATIC perfdata.cpp region_file.cpp)
add_library(gputally::perfdata ALIAS gputally_perfdata_writer)
target_link_libraries(gputally_perfdata_writer PRIVATE gputally_language)
target_compile_features(gputally_perfdata_writer PUBLIC cxx_std_20)
target_include_directories(gputally_perfdata_writer PUBLIC include)

# It is installed as source, because an archive does not link with an older compiler than its own.
set(source_folder ${CMAKE_INSTALL_DATADIR}/gputally/perfdata)
install(FILES perfdata.cpp region_file.cpp region_file.h DESTINATION ${source_folder})
add_library(gputally_perfdata_source INTERFACE)
set_target_properties(gputally_perfdata_source PROPERTIES EXPORT_NAME perfdata)
target_sources(gputally_perfdata_source INTERFACE $<INSTALL_INTERFACE:${source_folder}/perfdata.cpp>
                                                  $<INSTALL_INTERFACE:${source_folder}/region_file.cpp>)

# Shared, so that it holds the collectors and their libraries, and shows only its header.
add_library(gputally_session SHARED monitor.cpp sampling.cpp session.cpp)
add_library(gputally::session ALIAS gputally_session)
set_target_properties(gputally_session PROPERTIES EXPORT_NAME session OUTPUT_NAME gputally
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(gputally_session PRIVATE gputally_collectors gputally_runtime
                                       INTERFACE $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:prometheus-cpp::core>>)
target_include_directories(gputally_session PRIVATE include)
# A thread that is stuck in a driver may outlive the last monitor.
target_link_options(gputally_session PRIVATE LINKER:-z,nodelete)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gputally)
foreach(library IN ITEMS gputally_perfdata_source gputally_session)
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  get_target_property(name ${library} EXPORT_NAME)
  install(TARGETS ${library} EXPORT gputally-${name})
  install(EXPORT gputally-${name} NAMESPACE gputally:: DESTINATION ${package_folder})
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gputally-config.cmake DESTINATION ${package_folder})
