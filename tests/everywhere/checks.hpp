// What the programs of this folder share. They are written as users' programs are, and know nothing of pprim.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

inline void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

/// Whether `work` queues a kernel of pprim's on `stream`. It must not wait.
inline bool queues_our_kernels(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  work();
  check(cudaStreamEndCapture(stream, &graph));
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(graph, nodes.data(), &count));
  bool found = false;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeKernel) continue;
    cudaKernelNodeParams kernel{};
    const char* name = nullptr;
    check(cudaGraphKernelNodeGetParams(node, &kernel));
    check(cudaFuncGetName(&name, kernel.func));
    found = found || std::string(name).find("_ZN5pprim") == 0;
  }
  check(cudaGraphDestroy(graph));
  return found;
}

/// Returns the program's exit status: 77, which CTest reports as a skip, if there is no GPU.
inline int run(void (*body)()) try {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return 77;
  body();
  return 0;
} catch (const std::exception& error) {
  std::printf("Failed: %s\n", error.what());
  return 1;
}
