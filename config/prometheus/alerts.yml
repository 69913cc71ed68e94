# Alerts for every vendor. Those on health follow gputally's own verdict; see docs/health.md.
# A rule whose series a GPU lacks stays quiet for it.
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
          or gpu_health_problem_info{reason="missing"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is gone, or was expected and is not there"
          description: Look for it in lspci, and check its seating and power. If it was taken out, silence this for a day.

      - alert: GpuWasReset
        expr: gpu_health_problem_info{reason="was_reset"}
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} was reset by its driver"
          description: Check the jobs that ran on it, and find the cause in the system log.

      - alert: GpuNeedsRecovery
        expr: gpu_health_problem_info{reason=~"recovery_reset|recovery_reboot|recovery_other|needs_reset|needs_reboot"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} asks for {{ $labels.action }}"
          description: Drain the GPU and do as the driver asks. Stop gputally for a reset.

      - alert: GpuFatalXid
        expr: gpu_health_problem_info{reason=~"xid_reset|xid_reboot|xid_service|switch_failed"}
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} raised an XID that asks for {{ $labels.action }}"
          description: Drain the node, run nvidia-bug-report.sh, then reset the GPU or reboot.

      - alert: GpuOtherXid
        expr: gpu_health_problem_info{reason=~"xid_suspect|xid_program|xid_notice|switch_fault"}
        labels: {severity: info}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} raised an XID ({{ $labels.reason }})"
          description: Run "gputally check" there for the code. Most mean that a program failed.

      - alert: GpuFabricDown
        expr: gpu_health_problem_info{reason="fabric_down"}
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has not joined its fabric"
          description: Check that the fabric manager runs, and read its log.

      - alert: GpuNeedsAttention
        expr: gpu_health_problem_info{reason=~"fabric_degraded|inforom_corrupt|memory_worn"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has the problem {{ $labels.reason }}"
          description: Run "gputally check" there, and take the action that it names.

      - alert: GpuJobHung
        expr: gpu_health_problem_info{reason="hang"}
        labels: {severity: info}
        annotations:
          summary: "A job hung on GPU {{ $labels.gpu }} on {{ $labels.instance }}"
          description: Restart the job. The kernel's log names its process.

  - name: gpu-heat-and-power
    rules:
      - alert: GpuHot
        expr: gpu_health_problem_info{reason=~"hot|overheated"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is {{ $labels.reason }}"
          description: Check the fans, the airflow and the inlet temperature. Lower the power limit meanwhile.

      - alert: GpuFanStopped
        expr: gpu_health_problem_info{reason="fan_stopped"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has a fan that is driven but does not turn"
          description: Check its cable, and whether something blocks it.

      - alert: GpuThermalThrottling
        expr: gpu_health_problem_info{reason="thermal_throttling"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is slowed by heat"
          description: Check the cooling. In a synchronous job, this GPU holds back the others.

      - alert: GpuPowerBrake
        expr: gpu_health_problem_info{reason="power_brake"}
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
      - alert: GpuUncorrectableMemoryError
        expr: gpu_health_problem_info{reason="memory_uncorrectable"}
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has uncorrectable memory errors"
          description: Treat the running jobs' results as suspect. Drain and reset the GPU; replace it if this recurs.

      - alert: GpuCorrectableMemoryErrors
        expr: gpu_health_problem_info{reason="memory_correctable"}
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} corrects many memory errors"
          description: No data is lost. Run the vendor's memory test at the next chance.

      - alert: GpuRowRemapFailed
        expr: gpu_health_problem_info{reason="memory_unrepairable"}
        labels: {severity: critical}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has bad memory that cannot be replaced"
          description: Take the card out of service and have it replaced.

      - alert: GpuMemoryRepairPending
        expr: gpu_health_problem_info{reason="repair_pending"}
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
      - alert: GpuPcieLinkDegraded
        expr: gpu_health_problem_info{reason="pcie_narrow"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} works on fewer PCIe lanes than it has"
          description: Reseat the card and its riser. If the slot is narrow by design, silence this.

      - alert: GpuPcieErrors
        expr: gpu_health_problem_info{reason="pcie_errors"}
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has PCIe errors"
          description: Look for AER messages in the kernel's log, and reseat the card and its riser.

      # Prometheus remembers a link that went down before gputally last started.
      - alert: GpuLinkDown
        expr: |
          gpu_health_problem_info{reason="link_down"}
          or on (job, instance, gpu) (gpu_link_up == 0 and max_over_time(gpu_link_up[7d]) == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has a link that is down"
          description: Drain the node and reset its GPUs. Check the bridge, or the fabric manager's log.

      - alert: GpuLinkErrors
        expr: gpu_health_problem_info{reason="link_errors"}
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has many errors on its links"
          description: Reseat the bridge or the module if they go on.
