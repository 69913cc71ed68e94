# python_tests(folder name...) runs each folder/test_<name>.py against the built exporter.
function(python_tests folder)
  cmake_path(GET folder FILENAME label)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${label}/${name}
      COMMAND ${GPUTALLY_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/test_${name}.py)
    set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
  endforeach()
endfunction()

add_library(fake_script OBJECT fakes/nvml/script.cpp)
add_library(fake_nvml_code OBJECT fakes/nvml/functions.cpp)
add_library(fake_windows MODULE fakes/windows/adl.cpp fakes/windows/d3dkmt.cpp fakes/windows/pdh.cpp)
foreach(fake IN ITEMS fake_script fake_nvml_code fake_windows)
  target_link_libraries(${fake} PRIVATE gputally_language)
  target_compile_options(${fake} PRIVATE -O1)
  set_target_properties(${fake} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()
if(NOT WIN32) # ThreadSanitizer cannot see the loader's lock, and takes unloading for a race
  target_link_options(fake_script INTERFACE LINKER:-z,nodelete)
endif()
target_link_libraries(fake_windows PRIVATE fake_script)
python_tests(collectors/wddm adapters adl usage)
python_tests(http gzip)
python_tests(security modes restrictions web_config)

if(GPUTALLY_BUNDLED)
  add_library(fake_nvml_all MODULE)
  target_link_libraries(fake_nvml_all PRIVATE fake_nvml_code fake_script)
endif()

# The Windows build's tests run its program under Wine.
if(WIN32)
  python_tests(windows program)
  foreach(step IN ITEMS start stop)
    add_test(NAME windows/${step}_wine COMMAND ${GPUTALLY_TEST_PYTHON} -B -m support.wine ${step})
    set_tests_properties(windows/${step}_wine PROPERTIES LABELS windows
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
  endforeach()
  set_tests_properties(windows/start_wine PROPERTIES FIXTURES_SETUP wine)
  set_tests_properties(windows/stop_wine PROPERTIES FIXTURES_CLEANUP wine)
  set_tests_properties(http/gzip security/modes security/restrictions security/web_config
    wddm/adapters wddm/adl wddm/usage windows/program
    PROPERTIES FIXTURES_REQUIRED wine)
  return()
endif()

if(GPUTALLY_BUNDLED)
  gputally_fetch_sources(catch2)
  add_subdirectory(${catch2_source} catch2 EXCLUDE_FROM_ALL)
  target_compile_options(Catch2 PRIVATE -O0 -U_FORTIFY_SOURCE)
  set_target_properties(Catch2 PROPERTIES UNITY_BUILD OFF)
  list(APPEND CMAKE_MODULE_PATH ${catch2_source}/extras)
else()
  find_package(Catch2 CONFIG REQUIRED)
endif()
include(Catch)
add_library(test_support STATIC support/data.cpp support/golden.cpp support/page.cpp support/virtual_runtime.cpp
                                fakes/processes.cpp fakes/tree.cpp)
target_link_libraries(test_support PUBLIC gputally_runtime gputally_prometheus Catch2::Catch2)
target_compile_definitions(test_support PRIVATE DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data"
                                                GOLDEN_PAGES="${CMAKE_CURRENT_SOURCE_DIR}/golden/pages")
target_compile_options(test_support PUBLIC -O0 -U_FORTIFY_SOURCE) # tests compile in half the time

# unit_tests(folder [THREADED] SOURCES file... [USES library...]) makes one program for the folder.
# Like python_tests, it labels the tests with the folder's last name.
function(unit_tests folder)
  cmake_parse_arguments(ARG "THREADED" "" "SOURCES;USES" ${ARGN})
  cmake_path(GET folder FILENAME label)
  list(TRANSFORM ARG_SOURCES PREPEND ${folder}/)
  add_executable(${label}_tests ${ARG_SOURCES})
  target_link_libraries(${label}_tests PRIVATE test_support Catch2::Catch2WithMain ${ARG_USES})
  if(GPUTALLY_SANITIZERS STREQUAL thread AND NOT ARG_THREADED)
    set_target_properties(${label}_tests PROPERTIES EXCLUDE_FROM_ALL ON) # it has nothing to find
    return()
  endif()
  catch_discover_tests(${label}_tests TEST_PREFIX "${label}/" PROPERTIES LABELS ${label}
    SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

unit_tests(host SOURCES file_test.cpp held_file_test.cpp pci_names_test.cpp text_test.cpp)
unit_tests(model SOURCES catalogue_test.cpp labels_test.cpp trend_test.cpp)
unit_tests(workloads SOURCES baselines_test.cpp cgroup_test.cpp process_namer_test.cpp process_table_test.cpp
  program_name_test.cpp)
unit_tests(engine SOURCES account_test.cpp client_groups_property_test.cpp client_groups_test.cpp
  counter_tracker_test.cpp lineup_test.cpp meter_test.cpp property_test.cpp sleep_gate_test.cpp supervisor_test.cpp
  health_test.cpp tenancy_test.cpp)
unit_tests(helper SOURCES messages_test.cpp)
unit_tests(runtime THREADED SOURCES runtime_test.cpp)
unit_tests(outputs SOURCES page_writer_test.cpp)
unit_tests(http SOURCES negotiation_test.cpp USES gputally_http)

# These are the core's tests, which the release's compilers can build too.
if(GPUTALLY_BUNDLED)
  return()
endif()

add_library(fake_intel_kernel OBJECT EXCLUDE_FROM_ALL fakes/intel_kernel.cpp)
target_link_libraries(fake_intel_kernel PUBLIC test_support)
target_link_options(fake_intel_kernel INTERFACE LINKER:--wrap=ioctl,--wrap=syscall)
unit_tests(collectors/drm
  SOURCES amdgpu_test.cpp card_test.cpp clients_test.cpp devfreq_test.cpp gpu_metrics_test.cpp intel_test.cpp
          npu_test.cpp probe_test.cpp rocm_test.cpp
  USES gputally_drm fake_intel_kernel)
python_tests(collectors/drm captures fdinfo_samples table_layouts)

add_library(simulated_nvml MODULE simulator/nvidia_library.cpp)
target_link_libraries(simulated_nvml PRIVATE gputally_language)
add_executable(simulator simulator/amd.cpp simulator/cases.cpp simulator/drm_card.cpp simulator/host.cpp
  simulator/intel.cpp simulator/loads.cpp simulator/main.cpp simulator/nvidia.cpp simulator/run.cpp simulator/truth.cpp)
target_link_libraries(simulator PRIVATE gputally_drm gputally_nvml gputally_run fake_intel_kernel)
target_link_options(simulator PRIVATE LINKER:--wrap=pread)
target_compile_definitions(simulator PRIVATE SIMULATED_NVML="$<TARGET_FILE:simulated_nvml>")
add_dependencies(simulator simulated_nvml)
if(NOT GPUTALLY_SANITIZERS)
  add_test(NAME simulator/targets COMMAND simulator 2)
  set_tests_properties(simulator/targets PROPERTIES LABELS simulator COST 100)
elseif(NOT GPUTALLY_SANITIZERS STREQUAL thread)
  add_test(NAME simulator/mixes COMMAND simulator 1 "Random mixes")
  set_tests_properties(simulator/mixes PROPERTIES LABELS simulator COST 100)
endif()

# One fake driver, linked with the symbols of several generations.
foreach(symbols IN ITEMS all bare driver418 driver535)
  add_library(fake_nvml_${symbols} MODULE)
  target_link_libraries(fake_nvml_${symbols} PRIVATE fake_nvml_code fake_script)
  target_link_options(fake_nvml_${symbols} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/fakes/nvml/${symbols}.map)
endforeach()
add_library(fake_cuda MODULE fakes/cuda.cpp)
target_link_libraries(fake_cuda PRIVATE gputally_language)
python_tests(collectors/nvml abi captures faults processes servers values)
python_tests(collectors/batch jobs)
python_tests(collectors/docker names)
python_tests(collectors/kmsg log)
python_tests(collectors/kubelet pods)
python_tests(helper crashes hangs lifetime long_line)
python_tests(hardware apple_check nvidia_check)

add_library(fake_apple SHARED EXCLUDE_FROM_ALL fakes/apple/core_foundation.cpp fakes/apple/iokit.cpp
                              fakes/apple/ioreport.cpp)
target_link_libraries(fake_apple PRIVATE gputally_options)
unit_tests(collectors/ioreport SOURCES accelerator_test.cpp apple_gpu_test.cpp recordings_test.cpp
  USES gputally_ioreport fake_apple)
target_compile_definitions(ioreport_tests PRIVATE FAKE_APPLE="$<TARGET_FILE:fake_apple>")
add_library(fake_shader_profiler MODULE fakes/shader_profiler.cpp)
target_link_libraries(fake_shader_profiler PRIVATE gputally_language)
python_tests(collectors/xcode exports real_export traces)
if(NOT GPUTALLY_SANITIZERS STREQUAL thread) # one thread does all of its work
  python_tests(collectors/xcode stream_data)
endif()

unit_tests(collectors/wddm SOURCES instances_test.cpp USES gputally_wddm)

unit_tests(collectors/perfdata SOURCES folder_search_test.cpp USES gputally_perfdata gputally::perfdata)
python_tests(collectors/perfdata files jvms)
unit_tests(api THREADED SOURCES perfdata_test.cpp session_test.cpp
  USES gputally_perfdata gputally::perfdata gputally::session)

# The program is linked with the fake libEGL.so.1, and finds it or the real one when it runs.
add_library(fake_egl SHARED fakes/gl/egl.cpp)
set_target_properties(fake_egl PROPERTIES OUTPUT_NAME EGL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_gl)
target_link_options(fake_egl PRIVATE LINKER:-Bsymbolic)
add_executable(gl_program fakes/gl/program.cpp)
target_link_libraries(gl_program PRIVATE fake_egl)
set_target_properties(gl_program PROPERTIES SKIP_BUILD_RPATH ON)
pkg_check_modules(libdrm REQUIRED libdrm)
add_library(fake_i915 MODULE fakes/gl/i915.cpp)
target_include_directories(fake_i915 SYSTEM PRIVATE ${libdrm_INCLUDE_DIRS})
foreach(fake IN ITEMS fake_egl gl_program fake_i915)
  target_link_libraries(${fake} PRIVATE gputally_language)
endforeach()
python_tests(collectors/intel_gl fake_driver mesa real_catalogues)

add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL fuzz/targets.cpp)
target_link_libraries(fuzz_targets PUBLIC gputally_batch gputally_docker gputally_drm gputally_kmsg gputally_kubelet gputally_http gputally_engine gputally_perfdata
                                          gputally_top gputally_wddm gputally_xcode)
unit_tests(fuzz SOURCES corpus_test.cpp USES fuzz_targets)
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus.tar.xz DESTINATION corpus)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fuzz/corpus.tar.xz)
target_compile_definitions(fuzz_tests PRIVATE FUZZ_CORPUS="${CMAKE_CURRENT_BINARY_DIR}/corpus")
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

add_executable(library_costs EXCLUDE_FROM_ALL bench/library_costs.cpp)
target_link_libraries(library_costs PRIVATE gputally_options gputally::perfdata gputally::session)
add_executable(stock_exposer EXCLUDE_FROM_ALL bench/stock_exposer.cpp)
target_link_libraries(stock_exposer PRIVATE gputally_options prometheus-cpp::pull)

python_tests(collectors/demo demo)
python_tests(golden captures fakes)

python_tests(cli options docs)
python_tests(e2e faults formats new_series prometheus server soak upsets workloads)
python_tests(outputs doctor run status_page top)
unit_tests(security THREADED SOURCES passwords_test.cpp rate_limiter_test.cpp turnstile_test.cpp USES gputally_security)
target_link_options(security_tests PRIVATE LINKER:--wrap=crypt_rn)
python_tests(security toolkit)

# These test files and builds, or preload a library, so they do not go with a sanitizer.
if(NOT GPUTALLY_SANITIZERS)
  python_tests(api perfdata_example session_example)
  python_tests(cli manual_queries)
  python_tests(config consumers rules)
  python_tests(e2e bounds clock)
  add_library(fake_task_limit MODULE fakes/task_limit.cpp)
  target_link_libraries(fake_task_limit PRIVATE gputally_language)
  python_tests(runtime task_limit)
  python_tests(deploy packages)
  python_tests(grafana dashboards)
  set_tests_properties(api/session_example PROPERTIES COST 100)
endif()
