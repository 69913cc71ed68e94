# Needs NVIDIA's container toolkit. Other containers can still use the GPUs.
services:
  gputally:
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu, utility]}]
