# Totals per host and per team, so that a view of thousands of GPUs reads few series.
groups:
  - name: gputally-fleet
    interval: 1m
    rules:
      - record: instance:gpu_up:count
        expr: count by (job, instance) (gpu_up)
      - record: instance:gpu_up:sum
        expr: sum by (job, instance) (gpu_up)
      - record: instance:gpu_busy_seconds:rate5m
        expr: sum by (job, instance) (rate(gpu_busy_seconds_total[5m]))
      - record: instance:gpu_energy_joules:rate5m
        expr: sum by (job, instance) (rate(gpu_energy_joules_total[5m]))
      - record: instance_pool:gpu_memory_used_bytes:sum
        expr: sum by (job, instance, pool) (gpu_memory_used_bytes)
      - record: workload_namespace:gpu_process_busy_seconds:rate5m
        expr: sum by (workload_namespace) (rate(gpu_process_busy_seconds_total[5m]))
      - record: workload_namespace:gpu_process_estimated_energy_joules:rate5m
        expr: sum by (workload_namespace) (rate(gpu_process_estimated_energy_joules_total[5m]))
