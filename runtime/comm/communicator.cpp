#include "runtime/comm/communicator.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "runtime/comm/mpi_lifetime.hpp"
#include "runtime/graph/callers.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

MPI_Op operation(Reduction reduction) {
  if (reduction == Reduction::sum) return MPI_SUM;
  return reduction == Reduction::max ? MPI_MAX : MPI_MIN;
}

// With their total last.
std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

void rest(Waited waited) {
  using std::chrono::microseconds;
  if (waited < microseconds(50)) return std::this_thread::yield();
  std::this_thread::sleep_for(std::min<Waited>(waited / 64, microseconds(1000)));
}

Communicator::Communicator(MPI_Comm parent, std::function<void(Waited)> while_waiting,
                           std::function<void(Index)> before_collective)
    : while_waiting_(std::move(while_waiting)), before_collective_(std::move(before_collective)) {
  require_free_thread();
  start_mpi_if_needed();
  if (parent == MPI_COMM_NULL) throw Error(ErrorKind::invalid_argument, "the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  MPI_Comm_test_inter(parent, &joins_two_groups);
  if (joins_two_groups != 0)
    throw Error(ErrorKind::invalid_argument, "the communicator is an intercommunicator: merge it first");
  MPI_Comm_dup(parent, &comm_);
  // A lost rank ends the job, whatever handler the parent has.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Communicator::~Communicator() {
  if (!mpi_is_finalized()) MPI_Comm_free(&comm_);
}

void Communicator::complete(MPI_Request& request) const {
  const auto start = std::chrono::steady_clock::now();
  int done = 0;
  for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); done == 0;
       MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    while_waiting_(std::chrono::steady_clock::now() - start);
  }
  ++collectives_;
}

template <class T>
void Communicator::all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op op) const {
  require_mpi_not_finalized();
  if (before_collective_) before_collective_(static_cast<Index>(values.size_bytes()));
  if (size_ == 1) return;
  // In place, Open MPI would send long messages up and down a tree, where it can otherwise scatter them.
  constexpr std::size_t largest_message = 1U << 22U;
  for (std::size_t first = 0; first < values.size(); first += largest_message) {
    const std::span<T> result = values.subspan(first, std::min(largest_message, values.size() - first));
    const std::vector<T> own(result.begin(), result.end());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(own.data(), result.data(), static_cast<int>(own.size()), type, op, comm_, &request);
    complete(request);
  }
}

void Communicator::reduce(Reduction reduction, std::span<double> values) const {
  all_reduce(values, MPI_DOUBLE, operation(reduction));
}

void Communicator::reduce(Reduction reduction, std::span<Index> values) const {
  all_reduce(values, MPI_INT64_T, operation(reduction));
}

Index Communicator::reduce(Reduction reduction, Index value) const {
  reduce(reduction, std::span(&value, 1));
  return value;
}

void Communicator::merge(std::span<std::byte> bytes) const { all_reduce(bytes, MPI_BYTE, MPI_BOR); }

std::vector<int> Communicator::counts_sent_here(const std::vector<int>& counts) const {
  std::vector<int> here(counts.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoall(counts.data(), 1, MPI_INT, here.data(), 1, MPI_INT, comm_, &request);
  complete(request);
  return here;
}

void Communicator::all_to_all(int value_bytes, const void* sent, const std::vector<int>& sent_counts,
                              void* received, const std::vector<int>& received_counts) const {
  const std::vector<int> sent_starts = starts_of(sent_counts);
  const std::vector<int> received_starts = starts_of(received_counts);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(value_bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoallv(sent, sent_counts.data(), sent_starts.data(), type, received, received_counts.data(),
                 received_starts.data(), type, comm_, &request);
  complete(request);
  MPI_Type_free(&type);
}

std::vector<std::string> Communicator::exchange(const std::string& text) const {
  std::vector<Index> lengths(static_cast<std::size_t>(size_));
  lengths[static_cast<std::size_t>(rank_)] = std::ssize(text);
  reduce(Reduction::sum, lengths);
  const std::vector<int> counts(lengths.begin(), lengths.end());
  const std::vector<int> starts = starts_of(counts);

  std::string all(static_cast<std::size_t>(starts.back()), '\0');
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgatherv(text.data(), static_cast<int>(text.size()), MPI_CHAR, all.data(), counts.data(),
                  starts.data(), MPI_CHAR, comm_, &request);
  complete(request);

  std::vector<std::string> texts;
  texts.reserve(counts.size());
  for (std::size_t r = 0; r < counts.size(); ++r)
    texts.emplace_back(all.begin() + starts[r], all.begin() + starts[r + 1]);
  return texts;
}

Claim claim(const Communicator& comm, const std::string& resource) {
  const std::vector<std::string> claims = comm.exchange(resource);
  return {static_cast<int>(std::count(claims.begin(), claims.begin() + comm.rank(), resource)),
          static_cast<int>(std::ranges::count(claims, resource))};
}

// MPI_Gatherv counts in ints, and the traces of all ranks may pass 2 GB.
std::vector<std::string> Communicator::collect(const std::string& text) const {
  constexpr int tag = 0;
  if (rank_ != 0) {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, tag, comm_);
    return {};
  }
  std::vector texts{text};
  for (int source = 1; source < size_; ++source) {
    MPI_Status status;
    int length = 0;
    MPI_Probe(source, tag, comm_, &status);
    MPI_Get_count(&status, MPI_CHAR, &length);
    std::string& received = texts.emplace_back(static_cast<std::size_t>(length), '\0');
    MPI_Recv(received.data(), length, MPI_CHAR, source, tag, comm_, MPI_STATUS_IGNORE);
  }
  return texts;
}

}  // namespace tessera::detail
