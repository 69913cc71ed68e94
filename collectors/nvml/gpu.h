// What the source and the two probes of one GPU share. Any thread.
#pragma once

#include "collectors/nvml/library.h"
#include "model/source.h"

namespace gputally::nvml {

struct Gpu {
  Gpu(std::string pci_address, Roots host_roots, std::shared_ptr<Library> shared_library)
      : address(std::move(pci_address)),
        roots(std::move(host_roots)),
        library(std::move(shared_library)) {}

  // Discovery's session waits here for the probe, so that NVML need not start twice.
  std::shared_ptr<Session> exchange_session(std::shared_ptr<Session> next) {
    const std::lock_guard lock(mutex);
    return std::exchange(waiting_session, std::move(next));
  }

  const std::string address;
  const Roots roots;
  const std::shared_ptr<Library> library;
  std::atomic<unsigned> index = 0;  // NVML's, as last listed
  std::atomic<bool> is_lost = false;
  std::atomic<double> used_bytes = -1;  // as the main probe last read them, or negative
  std::atomic<bool> has_new_xid = false;
  std::atomic<bool> has_traffic_counters = false;  // GPM measures PCIe traffic exactly
  std::mutex mutex;
  std::shared_ptr<Session> waiting_session;
};

std::unique_ptr<Probe> make_main_probe(std::shared_ptr<Gpu> gpu);
std::unique_ptr<Probe> make_background_probe(std::shared_ptr<Gpu> gpu, bool with_processes);

}  // namespace gputally::nvml
