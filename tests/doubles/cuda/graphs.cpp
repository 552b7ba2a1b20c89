// Capturing a stream's launches into a graph, by the rules that cuda.h gives for
// cuThreadExchangeStreamCaptureMode. A graph is also its own executable form.
#include <list>
#include <utility>

#include "internal.h"

namespace cuda_double {
namespace {

thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

bool prohibits_this_thread(const Capture& capture) {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  if (capture.thread == std::this_thread::get_id())
    return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
  return thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
         capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

}  // namespace

CUresult check_capture_mode() {
  CUresult result = CUDA_SUCCESS;
  for (CUstream stream : state().streams) {
    std::optional<Capture>& capture = stream->capture;
    if (!capture || !prohibits_this_thread(*capture)) continue;
    capture->is_invalidated = true;
    result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  }
  return result;
}

}  // namespace cuda_double

using namespace cuda_double;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, thread_mode);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return in_context([&] {
    stream_of(stream).capture = {mode, std::this_thread::get_id()};
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return in_context([&] {
    const std::optional<Capture>& capture = stream_of(stream).capture;
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (capture)
      *status = capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                        : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return in_context([&] {
    std::optional<Capture> capture = std::exchange(stream_of(stream).capture, std::nullopt);
    if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
    if (capture->is_invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    static std::list<CUgraph_st> graphs;
    *graph = &graphs.emplace_back(std::move(capture->graph));
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long /*flags*/) {
  *executable = reinterpret_cast<CUgraphExec>(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return in_context([&] {
    for (const PreparedLaunch& launch : reinterpret_cast<CUgraph>(executable)->launches)
      enqueue(stream_of(stream), launch);
    return CUDA_SUCCESS;
  });
}
