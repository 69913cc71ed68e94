# dcgm-exporter's commonest names, units and labels, for NVIDIA GPUs, so that its dashboards work
# during a migration. The rates need a scrape interval of 30s or less.
groups:
  - name: gputally-dcgm-names
    rules:
      # Always 1. Each rule below takes its labels from this one, where "gpu" is the index.
      - record: gputally:dcgm_labels
        expr: |
          max without (model, uuid, index, vendor, driver, driver_version) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
              gpu_info{vendor="nvidia", index!=""},
              "address", "$1", "gpu", "(.*)"),
              "gpu", "$1", "index", "(.*)"),
              "UUID", "$1", "uuid", "(.*)"),
              "modelName", "$1", "model", "(.*)"),
              "Hostname", "$1", "instance", "(.*?)(:[0-9]+)?"))
      - record: DCGM_FI_DEV_GPU_UTIL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          100 * gpu_utilization_ratio, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEM_COPY_UTIL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          100 * rate(gpu_memory_busy_seconds_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_ENC_UTIL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          100 * rate(gpu_engine_busy_seconds_total{engine="encode"}[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_DEC_UTIL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          100 * rate(gpu_engine_busy_seconds_total{engine="decode"}[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_FB_USED
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_used_bytes{pool="vram"} / 2^20, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_FB_FREE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          (gpu_memory_size_bytes{pool="vram"} - gpu_memory_used_bytes - (gpu_memory_reserved_bytes or 0 * gpu_memory_used_bytes)) / 2^20, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_FB_TOTAL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_size_bytes{pool="vram"} / 2^20, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_GPU_TEMP
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_temperature_celsius{sensor="core"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEMORY_TEMP
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_temperature_celsius{sensor="memory"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_POWER_USAGE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_power_watts, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          1000 * gpu_energy_joules_total, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_SM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_hertz{domain="core"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_hertz{domain="memory"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_PCIE_REPLAY_COUNTER
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_pcie_replays_total, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_ECC_SBE_VOL_TOTAL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_errors_total{severity="correctable"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_ECC_DBE_VOL_TOTAL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_errors_total{severity="uncorrectable"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_remapped_rows_total{severity="correctable"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_remapped_rows_total{severity="uncorrectable"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_ROW_REMAP_FAILURE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_memory_row_remap_failed, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_GR_ENGINE_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_busy_seconds_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_SM_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_sm_active_seconds_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_SM_OCCUPANCY
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_sm_occupancy_seconds_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_PIPE_TENSOR_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_pipe_active_seconds_total{pipe="tensor"}[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_DRAM_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_dram_active_seconds_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_PCIE_TX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_pcie_transmitted_bytes_total[1m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_PCIE_RX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          rate(gpu_pcie_received_bytes_total[1m]), "address", "$1", "gpu", "(.*)")
