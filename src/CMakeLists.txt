set(host_posix caught_signals_posix.cpp terminal_posix.cpp wrapped_command_posix.cpp
               child_posix.cpp file_posix.cpp network_posix.cpp process_posix.cpp
               shared_library_posix.cpp signals_posix.cpp)
set(host_Linux ${host_posix} process_linux.cpp procfs_linux.cpp procstat_linux.cpp)
set(host_Darwin ${host_posix} process_macos.cpp)
set(host_Windows child_windows.cpp file_windows.cpp network_windows.cpp process_windows.cpp
                 shared_library_windows.cpp signals_windows.cpp terminal_windows.cpp wrapped_command_windows.cpp)
set(workloads_Linux container_names_linux.cpp process_namer_linux.cpp process_table_linux.cpp program_name.cpp
                    user_posix.cpp)
set(workloads_Darwin process_namer_macos.cpp user_posix.cpp)
set(workloads_Windows process_namer_windows.cpp)

gputally_library(host
  SOURCES file.cpp held_file.cpp pci_names.cpp runtime_power.cpp text.cpp ${host_${CMAKE_SYSTEM_NAME}}
  USES Threads::Threads fmt::fmt ${CMAKE_DL_LIBS})
gputally_library(model
  SOURCES labels.cpp missing.cpp reading.cpp slow_facts.cpp trend.cpp view.cpp workload.cpp
  USES gputally_host)
gputally_library(flags SELDOM_RUN SOURCES duration.cpp flags.cpp USES gputally_host)
gputally_library(workloads
  SOURCES baselines.cpp cgroup.cpp hidden_processes.cpp pod_names.cpp process_table.cpp
          ${workloads_${CMAKE_SYSTEM_NAME}}
  USES gputally_model)
gputally_library(engine
  SOURCES account.cpp activity.cpp allocations.cpp lot.cpp slice_energy.cpp tenancy.cpp
          chart.cpp fault_history.cpp health.cpp health_rules.cpp xid_classes.cpp
          client_groups.cpp client_times.cpp counter_tracker.cpp energy.cpp
          books.cpp client_window.cpp idle_power.cpp pace.cpp remainder.cpp shortfall.cpp timeline.cpp vigil.cpp engine.cpp fault_log.cpp lineup.cpp meter.cpp plausibility.cpp probe_state.cpp
          series_table.cpp sleep_gate.cpp source_faults.cpp source_state.cpp source_view.cpp
          supervisor.cpp suspects.cpp windows.cpp
  USES gputally_workloads)
gputally_library(helper
  SOURCES launcher.cpp mailbox.cpp messages.cpp task.cpp
  USES gputally_flags gputally_model)
target_compile_definitions(gputally_helper PRIVATE GPUTALLY_VERSION="${PROJECT_VERSION}")
gputally_library(runtime
  SOURCES crew.cpp direct_reader.cpp helper_main.cpp helper_reader.cpp readers.cpp runtime.cpp
  USES gputally_engine gputally_helper)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(api)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

gputally_library(outputs/prometheus
  SOURCES own_metrics.cpp page.cpp page_writer.cpp reference.cpp serializer.cpp
  USES gputally_model prometheus-cpp::core)
gputally_library(outputs/check SELDOM_RUN SOURCES check.cpp rules_table.cpp USES gputally_engine)
gputally_library(outputs/doctor SELDOM_RUN SOURCES diagnosis.cpp doctor.cpp USES gputally_model)
gputally_library(outputs/summary SELDOM_RUN SOURCES figures.cpp summary.cpp USES gputally_model)
gputally_library(outputs/status SELDOM_RUN
  SOURCES gpu_card.cpp html.cpp plots.cpp status_page.cpp
  USES gputally_doctor gputally_summary)
gputally_library(outputs/top SELDOM_RUN SOURCES listing.cpp pager.cpp table.cpp USES gputally_summary)
gputally_library(outputs/run SELDOM_RUN SOURCES report.cpp run_tally.cpp USES gputally_summary)

gputally_library(http
  SOURCES gzip.cpp health_check.cpp listen_address.cpp negotiation.cpp page_budget.cpp routes.cpp server.cpp
  USES gputally_prometheus gputally_civetweb gputally_libisal)
foreach(kind IN ITEMS css js)
  file(READ http/status.${kind} status_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS http/status.${kind})
endforeach()
configure_file(http/assets.h.in http/assets.h @ONLY)
target_include_directories(gputally_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

gputally_library(http/security SELDOM_RUN
  SOURCES client_check.cpp passwords.cpp rate_limiter.cpp security.cpp tls.cpp tls_section.cpp turnstile.cpp
          web_config.cpp yaml_fields.cpp
  USES gputally_flags gputally_http gputally_libcrypt gputally_openssl yaml-cpp::yaml-cpp)

gputally_library(cli SELDOM_RUN
  SOURCES commands.cpp config_file.cpp exporter.cpp help.cpp logging.cpp options.cpp run_command.cpp top_command.cpp
  USES gputally_check gputally_collectors gputally_doctor gputally_runtime gputally_security gputally_status
       gputally_run gputally_top       CLI11::CLI11 spdlog::spdlog_header_only tomlplusplus::tomlplusplus)
target_compile_definitions(gputally_cli PRIVATE GPUTALLY_VERSION="${PROJECT_VERSION}")

add_executable(gputally cli/main.cpp)
target_link_libraries(gputally PRIVATE gputally_cli gputally_exporter_only)
set_target_properties(gputally PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gputally PRIVATE LINKER:--gc-sections,-z,now)
elseif(WIN32)
  target_link_libraries(gputally_host PUBLIC ws2_32)
  target_sources(gputally PRIVATE cli/gputally.rc)
endif()
