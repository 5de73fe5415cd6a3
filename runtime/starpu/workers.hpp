// Starts and stops StarPU.
#pragma once

#include <memory>
#include <optional>

#include "runtime/machine/placement.hpp"
#include "tessera/context.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {

// The rest of a GPU's allowance is for scratch and for the vendor libraries.
inline Index room_for_tiles(Index allowance) { return allowance - allowance / 20 * 3; }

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
  // The least that other programs had left on one of the GPUs, and the most that the caller allows there.
  [[nodiscard]] Index free_gpu_memory() const { return free_gpu_memory_; }
  [[nodiscard]] std::optional<Index> gpu_limit() const { return gpu_limit_; }
  [[nodiscard]] bool is_held_back_by_blas() const { return is_held_back_by_blas_; }

  // Throws the reason for which GPUs that are in sight have no workers, if there is one.
  void require_usable_gpus() const;

  // Frees the GPU memory and the pinned memory that no tile is using.
  void release_idle_memory() const;

  // Keeps the workers running while it lives. A call on GPUs says what this rank may fill of each.
  class Awake {
   public:
    explicit Awake(std::optional<Index> gpu_allowance);
    Awake(const Awake&) = delete;
    Awake& operator=(const Awake&) = delete;
    ~Awake();

   private:
    bool for_gpu_;
  };

 private:
  void claim_cores(int threads);
  void claim_gpus(const Options& options);
  void bind_calling_worker() const;

  Placement placement_;
  int cpu_count_ = 0;
  bool is_held_back_by_blas_ = false;
  Index free_gpu_memory_ = 0;
  std::optional<Index> gpu_limit_;
  std::optional<Error> gpu_failure_;
};

}  // namespace tessera::detail
