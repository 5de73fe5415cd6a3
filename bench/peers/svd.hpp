// The peers' SVD: LAPACK's gesdd, ScaLAPACK's gesvd and cuSOLVER's.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "bench/peers/dense_peer.hpp"

// The complex routines take one more workspace.
template <class... RealWork>
using Pgesvd = void(const char* jobu, const char* jobvt, const int* m, const int* n, void* a, const int* ia,
                    const int* ja, const int* desca, void* s, void* u, const int* iu, const int* ju,
                    const int* descu, void* vt, const int* ivt, const int* jvt, const int* descvt, void* work,
                    const int* lwork, RealWork... rwork, int* info, std::size_t jobu_length,
                    std::size_t jobvt_length);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" Pgesvd<> psgesvd_, pdgesvd_;
extern "C" Pgesvd<void*> pcgesvd_, pzgesvd_;
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {

/// cuSOLVER's Xgesvdp or Xgesvd. The latter is of use only without vectors.
enum class SvdMethod : std::uint8_t { polar, bidiagonal };

/// A = U diag(values) · op(V) in a peer's memory.
template <class Peer, Scalar T>
class PeerSvd {
 public:
  using Array = typename Peer::template Array<T>;

  /// LAPACK and ScaLAPACK return V's adjoint.
  static constexpr Op op =
      std::same_as<Peer, Lapack> || std::same_as<Peer, Scalapack> ? Op::none : Op::adjoint;

  PeerSvd(const Peer& peer, const Problem<T>& problem, bool with_vectors,
          SvdMethod its_method = SvdMethod::polar)
      : method(its_method),
        n(static_cast<int>(problem.n())),
        original(peer, n, n),
        a(peer, n, n),
        u(peer, n, n),
        v(peer, n, n),
        values(static_cast<std::size_t>(n)),
        call_(prepare(peer, with_vectors)) {
    original.fill(problem.source().template blocks<T>());
  }
  PeerSvd(const PeerSvd&) = delete;
  PeerSvd& operator=(const PeerSvd&) = delete;
  ~PeerSvd() = default;

  void restore() { a.assign(original); }
  void decompose() { call_(); }

  SvdMethod method;
  int n;
  Array original;
  Array a;
  Array u;
  Array v;
  std::vector<Real<T>> values;

 private:
  std::function<void()> prepare(const Lapack&, bool with_vectors) {
    return [this, with_vectors] {
      pick<T>(LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd)(
          LAPACK_COL_MAJOR, with_vectors ? 'S' : 'N', n, n, a.data(), n, values.data(), u.data(), n, v.data(),
          n);
    };
  }

  std::function<void()> prepare(const Scalapack&, bool with_vectors) {
    const auto gesvd = [this, job = with_vectors ? "V" : "N"](T* work, int lwork) {
      const int* const one = &Scalapack::one;
      int info = 0;
      const auto call = [&](auto... rwork) {
        pick<T>(psgesvd_, pdgesvd_, pcgesvd_, pzgesvd_)(
            job, job, &n, &n, a.data(), one, one, a.descriptor(), values.data(), u.data(), one, one,
            u.descriptor(), v.data(), one, one, v.descriptor(), work, &lwork, rwork..., &info, 1, 1);
      };
      if constexpr (is_complex<T>) {
        call(std::vector<Real<T>>(4 * values.size() + 1).data());
      } else {
        call();
      }
    };
    T size = 0;
    gesvd(&size, -1);
    // Single precision may have rounded the size down.
    return [gesvd, work = std::vector<T>(2 * static_cast<std::size_t>(std::real(size)))]() mutable {
      gesvd(work.data(), static_cast<int>(work.size()));
    };
  }

#if TESSERA_CUDA
  std::function<void()> prepare(const Cusolver& peer, bool with_vectors) {
    const DeviceBuffer s(values.size() * sizeof(Real<T>));
    const auto call = [this, &peer, s](auto function, auto job, auto second_option, auto... rest) {
      constexpr auto type = cuda_type<T>;
      check(function(peer.solver(), peer.params(), job, second_option, n, n, type, a.data(), n,
                     cuda_type<Real<T>>, s.data(), type, u.data(), n, type, v.data(), n, type, rest...));
    };
    const auto job = with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    static constexpr signed char none = 'N';
    WorkspaceBytes bytes;
    method == SvdMethod::polar ? call(cusolverDnXgesvdp_bufferSize, job, 1, &bytes.device, &bytes.host)
                               : call(cusolverDnXgesvd_bufferSize, none, none, &bytes.device, &bytes.host);
    return [this, &peer, s, call, job, bytes, work = Workspace(bytes)]() mutable {
      double perturbation = 0;
      void* const device = work.device.data();
      method == SvdMethod::polar ? call(cusolverDnXgesvdp, job, 1, device, bytes.device, work.host.data(),
                                        bytes.host, peer.info(), &perturbation)
                                 : call(cusolverDnXgesvd, none, none, device, bytes.device, work.host.data(),
                                        bytes.host, peer.info());
      check(cudaMemcpy(values.data(), s.data(), s.size(), cudaMemcpyDeviceToHost));
    };
  }
#endif

  std::function<void()> call_;
};

}  // namespace tessera::bench
