# What any collector may use.
add_library(gputally_collector INTERFACE)
target_link_libraries(gputally_collector INTERFACE gputally_helper gputally_workloads)

gputally_library(demo SELDOM_RUN SOURCES applications.cpp clients.cpp demo.cpp nvidia.cpp profiles.cpp USES gputally_collector)
gputally_library(ioreport SELDOM_RUN
  SOURCES accelerator.cpp apple_gpu.cpp background.cpp channels.cpp core_foundation.cpp
          energy_model.cpp gpu_states.cpp hid.cpp ioreport.cpp registry.cpp smc.cpp
  USES gputally_collector)
gputally_library(xcode SELDOM_RUN
  SOURCES archive.cpp binary_plist.cpp counters_export.cpp delimited.cpp export_cell.cpp folder.cpp
          replay_times.cpp stream_data.cpp trace_child.cpp trace_parent.cpp xcode.cpp
  USES gputally_collector)

gputally_library(nvml
  SOURCES background.cpp board.cpp calls.cpp card.cpp fabric.cpp gpm.cpp health.cpp history.cpp host_links.cpp
          library.cpp mig.cpp nvlinks.cpp nvml.cpp probe.cpp processes.cpp sensors.cpp throttling.cpp xid.cpp
  USES gputally_collector)
gputally_library(wddm SELDOM_RUN
  SOURCES adl.cpp adl_sensors.cpp d3dkmt.cpp instances.cpp pdh.cpp usage.cpp wddm.cpp
  USES gputally_collector)

set(perfdata_Linux mappings.cpp search_linux.cpp)
set(perfdata_Darwin search_macos.cpp)
set(perfdata_Windows search_windows.cpp)
gputally_library(perfdata
  SOURCES application.cpp folder_search.cpp format.cpp gl_totals.cpp jvm.cpp jvm_heap.cpp
          mapped_file.cpp perfdata.cpp ${perfdata_${CMAKE_SYSTEM_NAME}}
  USES gputally_collector)

add_library(gputally_collectors STATIC collectors.cpp)
set_target_properties(gputally_collectors PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(gputally_collectors PUBLIC gputally_demo gputally_ioreport gputally_nvml
                                                 gputally_perfdata gputally_wddm gputally_xcode)

if(PROJECT_IS_TOP_LEVEL)
  add_library(gputally_exporter_only STATIC exporter_only.cpp)
  target_link_libraries(gputally_exporter_only PUBLIC gputally_collector)
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
gputally_library(drm
  SOURCES amd_errors.cpp amd_link.cpp amd_module.cpp amd_partitions.cpp amd_table.cpp amdgpu.cpp card.cpp
          client_probe.cpp devfreq.cpp dpm_table.cpp drm.cpp fdinfo.cpp gpu_metrics.cpp holders.cpp hwmon.cpp
          intel.cpp intel_busy.cpp intel_gt.cpp intel_memory.cpp intel_pmu.cpp jetson_rails.cpp kfd.cpp npu.cpp
          pcie.cpp perf_event.cpp plain.cpp probe.cpp rocm_clients.cpp sensor.cpp tenstorrent.cpp
  USES gputally_collector)

add_library(gputally_gl_queries STATIC intel_gl/queries.cpp intel_gl/query_ring.cpp intel_gl/totals.cpp)
target_link_libraries(gputally_gl_queries PUBLIC gputally_language)

gputally_library(intel_gl SELDOM_RUN SOURCES headless.cpp intel_gl.cpp USES gputally_gl_queries gputally_collector)

target_link_libraries(gputally_collectors PUBLIC gputally_drm gputally_intel_gl)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

gputally_library(batch SELDOM_RUN SOURCES batch.cpp gres.cpp jobs.cpp USES gputally_collector)
gputally_library(docker SELDOM_RUN SOURCES docker.cpp USES gputally_collector nlohmann_json::nlohmann_json)
gputally_library(kmsg SOURCES kmsg.cpp lines.cpp USES gputally_collector)
gputally_library(kubelet SELDOM_RUN
  SOURCES device_ids.cpp grpc.cpp kubelet.cpp pod_resources.cpp
  USES gputally_collector gputally_libnghttp2 gputally_protozero)
target_link_libraries(gputally_exporter_only PUBLIC gputally_batch gputally_docker gputally_kmsg gputally_kubelet)

# It goes into other people's programs, so it brings its own C++ library and hides it.
add_library(gputally-gl MODULE intel_gl/preload/frames.cpp intel_gl/preload/hooks.cpp
                               intel_gl/preload/publisher.cpp)
target_link_libraries(gputally-gl PRIVATE gputally_gl_queries gputally::perfdata ${CMAKE_DL_LIBS})
target_link_options(gputally-gl PRIVATE -static-libstdc++ LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/intel_gl/preload/exports.map)
set_target_properties(gputally-gl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gputally gputally-gl)
install(TARGETS gputally-gl LIBRARY DESTINATION ${CMAKE_INSTALL_BINDIR})
