// Starts and stops StarPU.
#pragma once

#include <memory>

#include "runtime/placement.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

// The worker threads of this process, shared by all of its contexts. They use no CPU between calls.
class Workers {
 public:
  // The arguments count only if no workers are running.
  static std::shared_ptr<Workers> share(const Placement& placement, const Options& options);

  Workers(Placement placement, const Options& options);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] int cpu_count() const { return cpu_count_; }
  [[nodiscard]] int gpu_count() const { return static_cast<int>(placement_.gpus.size()); }

  // Keeps the workers running while it lives.
  class Awake {
   public:
    explicit Awake(bool for_gpu);
    Awake(const Awake&) = delete;
    Awake& operator=(const Awake&) = delete;
    ~Awake();

   private:
    bool for_gpu_;
  };

 private:
  void bind_calling_worker() const;

  Placement placement_;
  int cpu_count_;
};

}  // namespace tessera::detail
