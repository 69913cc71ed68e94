# Alerts for every vendor. A rule whose series a GPU lacks stays quiet for it.
groups:
  - name: gputally
    rules:
      - alert: GputallyDown
        expr: up{job=~".*gputally.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "gputally on {{ $labels.instance }} does not answer"
          description: Check the host, the service and the listen address. Its GPUs are not watched meanwhile.

      - alert: GputallySourceDown
        expr: gputally_source_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.source }} source on {{ $labels.instance }} cannot work"
          description: Run "gputally doctor" there. After a driver upgrade, reboot.

      - alert: GputallyAccessDenied
        expr: count by (job, instance) (gputally_missing_info{cause="denied"}) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "gputally on {{ $labels.instance }} is denied some values"
          description: Run "gputally doctor" as its user, to see which privilege it lacks.

  - name: gpu-availability
    rules:
      - alert: GpuLost
        expr: gpu_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is hung or lost"
          description: Drain the node and read the kernel's log. Reset the GPU or reboot; if it recurs, reseat or replace the card.

      # gpu_up goes 15 minutes after its GPU, or with a reboot.
      - alert: GpuMissing
        expr: |
          last_over_time(gpu_up[1d]) unless gpu_up
          and on (job, instance) gputally_build_info
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} was there within the last day, and is gone"
          description: Look for it in lspci, and check its seating and power. If it was taken out, silence this for a day.

      - alert: GpuWasReset
        expr: increase(gpu_resets_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} was reset by its driver"
          description: Check the jobs that ran on it, and find the cause in the system log.

      - alert: GpuNeedsRecovery
        expr: gpu_recovery_action_info{action!="none"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} asks for {{ $labels.action }}"
          description: Drain the GPU and do as the driver asks. Stop gputally for a reset.

      - alert: GpuFatalXid
        expr: time() - gpu_xid_last_timestamp_seconds{code=~"48|62|64|74|79|95|119|120|140"} < 3600
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} raised XID {{ $labels.code }}"
          description: Drain the node, run nvidia-bug-report.sh, then reset the GPU or reboot.

      - alert: GpuOtherXid
        expr: time() - gpu_xid_last_timestamp_seconds{code!~"48|62|64|74|79|95|119|120|140"} < 600
        labels: {severity: info}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} raised XID {{ $labels.code }}"
          description: Codes 13, 31, 43 and 45 mostly mean that a program failed. Look up others in NVIDIA's XID catalogue.

  - name: gpu-heat-and-power
    rules:
      # Within 5 °C of the limit, or at 95 °C where the GPU states none.
      - alert: GpuHot
        expr: |
          gpu_temperature_celsius >= gpu_temperature_limit_celsius - 5
          or gpu_temperature_celsius{sensor="core"} >= 95 unless gpu_temperature_limit_celsius
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is at {{ $value }} °C ({{ $labels.sensor }})"
          description: Check the fans, the airflow and the inlet temperature. Lower the power limit meanwhile.

      - alert: GpuFanStopped
        expr: |
          gpu_fan_speed_rpm == 0 and gpu_fan_speed_ratio > 0.5
          and on (job, instance, gpu) gpu_temperature_celsius{sensor="core"} > 70
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Fan {{ $labels.fan }} of GPU {{ $labels.gpu }} on {{ $labels.instance }} is driven but does not turn"
          description: Check its cable, and whether something blocks it.

      - alert: GpuThermalThrottling
        expr: rate(gpu_throttled_seconds_total{reason="thermal"}[5m]) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is slowed by heat {{ $value | humanizePercentage }} of the time"
          description: Check the cooling. In a synchronous job, this GPU holds back the others.

      - alert: GpuPowerBrake
        expr: rate(gpu_throttled_seconds_total{reason="brake"}[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is slowed by its power supply"
          description: Check the power supplies and cables, and the BMC's event log.

      - alert: GpuPowerCapped
        expr: rate(gpu_throttled_seconds_total{reason="power"}[5m]) > 0.9
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has been at its power limit for an hour"
          description: This is normal under full load. Check that gpu_power_limit_watts is the limit that you meant.

  - name: gpu-memory
    rules:
      # The second line finds errors that were there before monitoring began.
      - alert: GpuUncorrectableMemoryError
        expr: |
          increase(gpu_memory_errors_total{severity="uncorrectable"}[1h]) > 0
          or gpu_memory_errors_total{severity="uncorrectable"} > 0 unless gpu_memory_errors_total offset 1h
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has uncorrectable memory errors"
          description: Treat the running jobs' results as suspect. Drain and reset the GPU; replace it if this recurs.

      - alert: GpuCorrectableMemoryErrors
        expr: increase(gpu_memory_errors_total{severity="correctable"}[1h]) > 100
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} corrects over 100 memory errors an hour"
          description: No data is lost. Run the vendor's memory test at the next chance.

      - alert: GpuRowRemapFailed
        expr: gpu_memory_row_remap_failed == 1
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} could not replace a bad memory row"
          description: Take the card out of service and have it replaced.

      - alert: GpuMemoryRepairPending
        expr: gpu_memory_row_remap_pending == 1 or gpu_memory_page_retirement_pending == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has bad memory that only a reset takes out of use"
          description: Drain the GPU, then reset it or reboot.

      # An APU's small carve-out is full in normal use.
      - alert: GpuMemoryNearlyFull
        expr: |
          gpu_memory_used_bytes{pool="vram"} / gpu_memory_size_bytes > 0.95
          and gpu_memory_size_bytes > 2 * 2^30
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has {{ $value | humanizePercentage }} of its VRAM in use"
          description: See who holds it on the workloads dashboard. Some frameworks take all of it on purpose.

      # The last line keeps it quiet where work cannot be seen, as under MIG or among several ROCm jobs.
      - alert: GpuMemoryHeldWhileIdle
        expr: |
          sum without (pool) (gpu_process_memory_used_bytes) > 2^30
          unless sum without (engine) (rate(gpu_process_busy_seconds_total[30m])) > 0.001
          and on (job, instance, gpu) ((gpu_process_busy_seconds_total unless on (job, instance, gpu) gputally_missing_info{cause="ambiguous"}) or rate(gpu_busy_seconds_total[30m]) < 0.001)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.process }} holds {{ $value | humanize1024 }}B of GPU {{ $labels.gpu }} on {{ $labels.instance }} and does nothing"
          description: Ask its owner to end it. This alert's labels name its pod or job.

      - alert: GpuHeldWhileIdle
        expr: |
          rate(gpu_allocation_busy_seconds_total[1h]) < 0.01
          and rate(gpu_allocated_seconds_total[1h]) > 0.95
          and ignoring (scheduler, account, slurm_partition, batch_queue, user) gpu_allocation_info
          unless on (job, instance, gpu) min_over_time(gpu_up[1h]) == 0
          unless on (job, instance, gpu) rate(gpu_engine_busy_seconds_total{engine=~"encode|decode"}[1h]) > 0.01
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.workload_pod }}{{ $labels.slurm_job }}{{ $labels.batch_job }} has held GPU {{ $labels.gpu }} on {{ $labels.instance }} for an hour without using it"
          description: Ask its owner to give the GPU back. This alert's labels name the pod or job.

  - name: gpu-links
    rules:
      # Some GPUs shed lanes when idle.
      - alert: GpuPcieLinkDegraded
        expr: |
          gpu_pcie_link_width < gpu_pcie_link_max_width
          and on (job, instance, gpu) rate(gpu_busy_seconds_total[5m]) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} works on {{ $value }} PCIe lanes, fewer than it has"
          description: Reseat the card and its riser. If the slot is narrow by design, silence this.

      - alert: GpuPcieErrors
        expr: |
          increase(gpu_pcie_errors_total{severity!="correctable"}[1h]) > 0
          or increase(gpu_pcie_replays_total[1h]) > 1000
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has PCIe errors"
          description: Look for AER messages in the kernel's log, and reseat the card and its riser.

      # A link that was never up is not connected.
      - alert: GpuLinkDown
        expr: gpu_link_up == 0 and max_over_time(gpu_link_up[7d]) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Link {{ $labels.link }} of GPU {{ $labels.gpu }} on {{ $labels.instance }} is down"
          description: Drain the node and reset its GPUs. Check the bridge, or the fabric manager's log.

      - alert: GpuLinkErrors
        expr: sum without (kind) (increase(gpu_link_errors_total[1h])) > 100
        labels: {severity: warning}
        annotations:
          summary: "Link {{ $labels.link }} of GPU {{ $labels.gpu }} on {{ $labels.instance }} has over 100 errors an hour"
          description: Reseat the bridge or the module if they go on.
