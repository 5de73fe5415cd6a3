#include "runtime/comm/control_channel.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tessera::detail {

void ControlChannel::flush() {
  for (const auto& [peer, messages] : std::exchange(unsent_, {})) {
    for (std::size_t first = 0; first < messages.size(); first += largest_batch) {
      const auto some = std::span(messages).subspan(first, std::min(largest_batch, messages.size() - first));
      Batch& batch = sent_.emplace_back(Batch{{some.begin(), some.end()}});
      MPI_Isend(batch.messages.data(), static_cast<int>(some.size_bytes()), MPI_BYTE, peer, tag, comm_,
                &batch.request);
    }
  }
  for (int gone = 1; gone != 0 && !sent_.empty();) {
    MPI_Test(&sent_.front().request, &gone, MPI_STATUS_IGNORE);
    if (gone != 0) sent_.pop_front();
  }
}

void ControlChannel::post_receive(Batch& batch) {
  batch.messages.resize(largest_batch);
  MPI_Irecv(batch.messages.data(), largest_batch * sizeof(ControlMessage), MPI_BYTE, MPI_ANY_SOURCE, tag,
            comm_, &batch.request);
}

void ControlChannel::unpack(Batch& batch, const MPI_Status& status) {
  int bytes = 0;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  batch.messages.resize(static_cast<std::size_t>(bytes) / sizeof(ControlMessage));
  for (const ControlMessage& message : batch.messages) unread_.emplace_back(status.MPI_SOURCE, message);
}

bool ControlChannel::read(const std::function<void(int, const ControlMessage&)>& heed) {
  if (receives_[0].request == MPI_REQUEST_NULL) {
    oldest_ = 0;
    for (Batch& batch : receives_) post_receive(batch);
  }
  for (;; oldest_ = (oldest_ + 1) % receives_.size()) {
    int arrived = 0;
    MPI_Status status;
    MPI_Test(&receives_[oldest_].request, &arrived, &status);
    if (arrived == 0) break;
    unpack(receives_[oldest_], status);
    post_receive(receives_[oldest_]);
  }
  const bool any = !unread_.empty();
  for (const auto& [peer, message] : std::exchange(unread_, {})) heed(peer, message);
  return any;
}

void ControlChannel::close() {
  for (Batch& batch : std::exchange(sent_, {})) MPI_Wait(&batch.request, MPI_STATUS_IGNORE);
  for (Batch& batch : receives_) {
    if (batch.request == MPI_REQUEST_NULL) continue;
    int cancelled = 0;
    MPI_Status status;
    MPI_Cancel(&batch.request);
    MPI_Wait(&batch.request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (cancelled == 0) unpack(batch, status);  // from a peer that is ahead
  }
}

}  // namespace tessera::detail
