set(host_posix child_posix.cpp file_posix.cpp network_posix.cpp process_posix.cpp
               shared_library_posix.cpp signals_posix.cpp user_posix.cpp)
set(host_Linux ${host_posix} process_linux.cpp procfs_linux.cpp replacements_linux.cpp workload_linux.cpp)
set(host_Darwin ${host_posix} process_macos.cpp replacements_none.cpp workload_macos.cpp)
set(host_Windows child_windows.cpp file_windows.cpp network_windows.cpp process_windows.cpp
                 replacements_none.cpp shared_library_windows.cpp signals_windows.cpp workload_windows.cpp)

gputally_library(host
  SOURCES cgroup.cpp file.cpp held_file.cpp pci_names.cpp pod_names.cpp runtime_power.cpp text.cpp
          ${host_${CMAKE_SYSTEM_NAME}}
  USES Threads::Threads fmt::fmt ${CMAKE_DL_LIBS})
gputally_library(metrics
  SOURCES labels.cpp own_metrics.cpp reading.cpp
  USES gputally_host prometheus-cpp::core)
gputally_library(ledger
  SOURCES account.cpp activity.cpp client_times.cpp counter_tracker.cpp energy.cpp energy_split.cpp
          ledger.cpp meter.cpp trend.cpp windows.cpp workloads.cpp
  USES gputally_metrics)
gputally_library(sampling
  SOURCES fault_log.cpp reader.cpp sampler.cpp scout.cpp sleep_gate.cpp snapshot.cpp worker.cpp
  USES gputally_ledger)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(api)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

gputally_library(exposition
  SOURCES page_writer.cpp reference.cpp serializer.cpp
  USES gputally_metrics)
gputally_library(report SELDOM_RUN
  SOURCES diagnosis.cpp doctor.cpp gpu_card.cpp html.cpp status_page.cpp
  USES gputally_sampling)

gputally_library(http
  SOURCES gzip.cpp health_check.cpp listen_address.cpp negotiation.cpp routes.cpp server.cpp
  USES gputally_exposition gputally_civetweb gputally_libisal)
foreach(kind IN ITEMS css js)
  file(READ http/status.${kind} status_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS http/status.${kind})
endforeach()
configure_file(http/assets.h.in http/assets.h @ONLY)
target_include_directories(gputally_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(GPUTALLY_TLS)
  gputally_library(security SELDOM_RUN
    SOURCES passwords.cpp security.cpp tls.cpp turnstile.cpp web_config.cpp
    USES gputally_http PkgConfig::libcrypt yaml-cpp)
  target_include_directories(gputally_security SYSTEM PUBLIC ${OPENSSL_INCLUDE_DIR})
else()
  gputally_library(security SELDOM_RUN SOURCES without_tls.cpp USES gputally_http)
endif()

gputally_library(cli SELDOM_RUN
  SOURCES commands.cpp config_file.cpp duration.cpp exporter.cpp logging.cpp options.cpp
  USES gputally_collectors gputally_report gputally_security CLI11::CLI11
       spdlog::spdlog_header_only tomlplusplus::tomlplusplus)
target_compile_definitions(gputally_cli PRIVATE GPUTALLY_VERSION="${PROJECT_VERSION}")

add_executable(gputally cli/main.cpp)
target_link_libraries(gputally PRIVATE gputally_cli)
set_target_properties(gputally PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gputally PRIVATE LINKER:--gc-sections,-z,now)
elseif(WIN32)
  target_link_libraries(gputally_host PUBLIC ws2_32)
  target_sources(gputally PRIVATE cli/gputally.rc)
endif()
