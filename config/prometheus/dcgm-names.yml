# dcgm-exporter's names, units and labels, for NVIDIA GPUs, so that what reads them works during a
# migration. The rates need a scrape interval of 90s or less.
groups:
  - name: gputally-dcgm-names
    rules:
      # These three are always 1. In them "gpu" is the index, and "address" is gputally's "gpu".
      # Each GPU, without the namespace, pod and container of gputally itself.
      - record: gputally:dcgm_gpus
        expr: |
          max without (model, uuid, index, vendor, driver, driver_version, kind, namespace, pod, container) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(label_replace(label_replace(
              gpu_info{vendor="nvidia", index!=""},
              "address", "$1", "gpu", "(.*)"),
              "pci_bus_id", "0000$1", "gpu", "(.*)"),
              "gpu", "$1", "index", "(.*)"),
              "device", "nvidia$1", "index", "(.*)"),
              "UUID", "$1", "uuid", "(.*)"),
              "modelName", "$1", "model", "(.*)"),
              "DCGM_FI_DRIVER_VERSION", "$1", "driver_version", "(.*)"),
              "Hostname", "$1", "instance", "(.*?)(:[0-9]+)?"),
              "hostname", "$1", "Hostname", "(.*)"))
      # Each MIG slice, and each GPU that has none.
      - record: gputally:dcgm_devices
        expr: |
          max without (gpu, partition, profile, uuid, namespace, pod, container) (
            label_replace(label_replace(label_replace(gpu_partition_info,
              "address", "$1", "gpu", "(.*)"),
              "GPU_I_ID", "$1", "partition", "(.*)"),
              "GPU_I_PROFILE", "$1", "profile", "(.*)"))
          * on (job, instance, address)
            group_left (gpu, UUID, pci_bus_id, device, modelName, Hostname, hostname, DCGM_FI_DRIVER_VERSION)
            gputally:dcgm_gpus
          or on (job, instance, address) gputally:dcgm_gpus
      # Each holder of those, and each that has none. The rules below take their labels from this one.
      - record: gputally:dcgm_labels
        expr: |
          max without (gpu, scheduler, partition, account, slurm_partition, batch_queue, user, process,
                       workload_namespace, workload_pod, workload_container, slurm_job, batch_job) (
            label_replace(label_replace(label_replace(label_replace(label_replace(
            label_replace(label_replace(label_replace(label_join(gpu_allocation_info,
              "hpc_job", "", "slurm_job", "batch_job"),
              "address", "$1", "gpu", "(.*)"),
              "GPU_I_ID", "$1", "partition", "(.*)"),
              "namespace", "$1", "workload_namespace", "(.*)"),
              "pod", "$1", "workload_pod", "(.*)"),
              "container", "$1", "workload_container", "(.*)"),
              "exported_namespace", "$1", "workload_namespace", "(.*)"),
              "exported_pod", "$1", "workload_pod", "(.*)"),
              "exported_container", "$1", "workload_container", "(.*)"))
          * on (job, instance, address, GPU_I_ID)
            group_left (gpu, UUID, pci_bus_id, device, modelName, Hostname, hostname, DCGM_FI_DRIVER_VERSION, GPU_I_PROFILE)
            gputally:dcgm_devices
          or on (job, instance, address, GPU_I_ID) gputally:dcgm_devices

      # A slice has none of these.
      - record: DCGM_FI_DEV_GPU_UTIL
        expr: gputally:dcgm_labels{GPU_I_ID=""} * on (job, instance, address) group_left () label_replace(
          100 * gpu_utilization_ratio, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEM_COPY_UTIL
        expr: gputally:dcgm_labels{GPU_I_ID=""} * on (job, instance, address) group_left () label_replace(
          100 * irate(gpu_memory_busy_seconds_total[3m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_ENC_UTIL
        expr: gputally:dcgm_labels{GPU_I_ID=""} * on (job, instance, address) group_left () label_replace(
          100 * irate(gpu_engine_busy_seconds_total{engine="encode"}[3m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_DEC_UTIL
        expr: gputally:dcgm_labels{GPU_I_ID=""} * on (job, instance, address) group_left () label_replace(
          100 * irate(gpu_engine_busy_seconds_total{engine="decode"}[3m]), "address", "$1", "gpu", "(.*)")

      # A slice has its own value of these.
      - record: DCGM_FI_DEV_FB_USED
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          gpu_memory_used_bytes{pool="vram"} / 2^20
          or gpu_partition_memory_used_bytes / 2^20,
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_DEV_FB_FREE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          (gpu_memory_size_bytes{pool="vram"} - gpu_memory_used_bytes - (gpu_memory_reserved_bytes or 0 * gpu_memory_used_bytes)) / 2^20
          or (gpu_partition_memory_size_bytes - gpu_partition_memory_used_bytes) / 2^20,
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_DEV_FB_TOTAL
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          gpu_memory_size_bytes{pool="vram"} / 2^20
          or gpu_partition_memory_size_bytes / 2^20,
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_DEV_FB_RESERVED
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          gpu_memory_reserved_bytes{pool="vram"} / 2^20
          or 0 * gpu_partition_memory_size_bytes,
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_GR_ENGINE_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_busy_seconds_total[3m])
          or irate(gpu_partition_busy_seconds_total[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_SM_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_sm_active_seconds_total[3m])
          or irate(gpu_partition_sm_active_seconds_total[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_SM_OCCUPANCY
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_sm_occupancy_seconds_total[3m])
          or irate(gpu_partition_sm_occupancy_seconds_total[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_DRAM_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_dram_active_seconds_total[3m])
          or irate(gpu_partition_dram_active_seconds_total[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_PIPE_TENSOR_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_pipe_active_seconds_total{pipe="tensor"}[3m])
          or irate(gpu_partition_pipe_active_seconds_total{pipe="tensor"}[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_PIPE_FP16_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_pipe_active_seconds_total{pipe="fp16"}[3m])
          or irate(gpu_partition_pipe_active_seconds_total{pipe="fp16"}[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_PIPE_FP32_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_pipe_active_seconds_total{pipe="fp32"}[3m])
          or irate(gpu_partition_pipe_active_seconds_total{pipe="fp32"}[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")
      - record: DCGM_FI_PROF_PIPE_FP64_ACTIVE
        expr: gputally:dcgm_labels * on (job, instance, address, GPU_I_ID) group_left () label_replace(label_replace(
          irate(gpu_pipe_active_seconds_total{pipe="fp64"}[3m])
          or irate(gpu_partition_pipe_active_seconds_total{pipe="fp64"}[3m]),
          "address", "$1", "gpu", "(.*)"), "GPU_I_ID", "$1", "partition", "(.*)")

      # A slice repeats its GPU's value of these.
      - record: DCGM_FI_DEV_GPU_TEMP
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_temperature_celsius{sensor="core"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEMORY_TEMP
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_temperature_celsius{sensor="memory"}, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_POWER_USAGE
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_power_watts, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_POWER_MGMT_LIMIT
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_power_limit_watts, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_POWER_MGMT_LIMIT_MAX
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_power_max_limit_watts, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          1000 * gpu_energy_joules_total, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_SM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_hertz{domain="core"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MEM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_hertz{domain="memory"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MAX_SM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_max_hertz{domain="core"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_MAX_MEM_CLOCK
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_clock_max_hertz{domain="memory"} / 1e6, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_XID_ERRORS
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          gpu_xid_last_code or 0 * max without (code) (gpu_xid_errors_total), "address", "$1", "gpu", "(.*)")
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
      - record: DCGM_FI_DEV_VGPU_LICENSE_STATUS
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          max without (product) (gpu_license_held) or 0 * gpu_up, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          sum without (link) (irate(gpu_link_received_bytes_total[3m]) + irate(gpu_link_transmitted_bytes_total[3m])) / 1024 / 1000, "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_NVLINK_TX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          sum without (link) (irate(gpu_link_transmitted_bytes_total[3m])), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_NVLINK_RX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          sum without (link) (irate(gpu_link_received_bytes_total[3m])), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_PCIE_TX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          irate(gpu_pcie_transmitted_bytes_total[3m]), "address", "$1", "gpu", "(.*)")
      - record: DCGM_FI_PROF_PCIE_RX_BYTES
        expr: gputally:dcgm_labels * on (job, instance, address) group_left () label_replace(
          irate(gpu_pcie_received_bytes_total[3m]), "address", "$1", "gpu", "(.*)")
