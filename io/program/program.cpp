#include "io/program/program.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <ostream>

#include "io/program/json.hpp"
#include "tessera/error.hpp"

namespace tessera::io {
namespace {

constexpr int no_such_result = 1;
constexpr int bad_request = 2;
constexpr int lack_of_resources = 3;

int exit_code(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::invalid_input:
    case ErrorKind::callback: return bad_request;
    case ErrorKind::out_of_memory:
    case ErrorKind::device:
    case ErrorKind::output: return lack_of_resources;
    default: return no_such_result;
  }
}

bool mpi_has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

// Without a launcher, Open MPI would start a daemon, and probe for networks that one process cannot use.
void prepare_for_one_process() {
  for (const char* launcher_variable : {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (std::getenv(launcher_variable) != nullptr) return;
  }
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

// Starts MPI if no context did. Finalizing then holds the other ranks until rank 0 has printed.
int world_rank() {
  if (!mpi_has_started()) {
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

Json failure_json(const Error& error) {
  const auto index = error.index();
  return Json().set("error", Json()
                                 .set("kind", name(error.kind()))
                                 .set("message", error.what())
                                 .set("index", index ? Json(*index) : Json()));
}

// The other ranks know nothing of this rank's failure, and would wait for ever.
void stop_other_ranks(int code) {
  int ranks = 1;
  if (mpi_has_started()) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, code);
}

}  // namespace

Context start_context(const RunOptions& options) {
  // With no card in sight no CUDA context is made. A process that runs MPI already is not ours to change.
  if (options.context.device == Device::cpu && !mpi_has_started()) setenv("CUDA_VISIBLE_DEVICES", "", 1);
  return Context(MPI_COMM_WORLD, options.context);
}

int run_program(std::string_view program, Words words, std::ostream& out, std::ostream& err,
                const std::function<int()>& body) {
  const auto print = [&](const Error& error) {
    // The words, not the parsed options: the parser may be what failed.
    if (std::ranges::count(words, "--json") > 0) {
      out << failure_json(error).dump() << '\n' << std::flush;
    } else {
      err << program << ": " << error.what() << '\n' << std::flush;
    }
  };
  if (!mpi_has_started()) prepare_for_one_process();
  try {
    const int code = body();
    if (out.flush()) return code;
    err << program << ": cannot write to standard output\n";
    return lack_of_resources;
  } catch (const Answer& answer) {
    if (world_rank() == 0) out << answer.text << std::flush;
    return 0;
  } catch (const Error& error) {
    if (world_rank() == 0) print(error);
    return exit_code(error.kind());
  } catch (const std::bad_alloc&) {
    print(Error(ErrorKind::out_of_memory, "there is not enough memory"));
    stop_other_ranks(lack_of_resources);
    return lack_of_resources;
  }
}

double seconds_of(const Context& context, const std::function<void()>& work) {
  MPI_Barrier(context.communicator());
  const double start = MPI_Wtime();
  work();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, context.communicator());
  return seconds;
}

std::string_view device_name(Device device) { return device == Device::gpu ? "gpu" : "cpu"; }

std::string_view transport_name(Transport transport) { return transport == Transport::nccl ? "nccl" : "mpi"; }

}  // namespace tessera::io
