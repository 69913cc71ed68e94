# The PerfData writer: a library for other programs, which needs nothing else of ours.
add_library(gputally_perfdata_writer STATIC perfdata.cpp region_file.cpp)
add_library(gputally::perfdata ALIAS gputally_perfdata_writer)
set_target_properties(gputally_perfdata_writer PROPERTIES
  EXPORT_NAME perfdata OUTPUT_NAME gputally-perfdata POSITION_INDEPENDENT_CODE ON)
target_compile_features(gputally_perfdata_writer PUBLIC cxx_std_20)
target_include_directories(gputally_perfdata_writer PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gputally_perfdata_writer PRIVATE $<BUILD_INTERFACE:gputally_language>)

install(TARGETS gputally_perfdata_writer EXPORT gputally)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT gputally NAMESPACE gputally:: FILE gputally-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gputally)
