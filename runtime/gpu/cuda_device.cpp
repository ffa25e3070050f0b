// The only file that calls CUDA.

#include <cuda_runtime_api.h>

#include <map>
#include <type_traits>

#include "gpu/device.hpp"
#include "support/error.hpp"

namespace limbsmith::gpu {
namespace {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  throw Error("CUDA could not {}: {}", action, cudaGetErrorString(status));
}

/// Releasing fails only on a broken context, which an earlier call has already reported.
template <auto release>
struct Releaser {
  void operator()(auto* handle) const { static_cast<void>(release(handle)); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Library = Owned<cudaLibrary_t, cudaLibraryUnload>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "create an event");
  return Event(event);
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
}

void require_card(int index) {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "read the driver's version");
  if (driver == 0) throw Error("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) throw Error("the NVIDIA driver shows no GPU");
  if (status == cudaErrorInsufficientDriver) {
    throw Error("the NVIDIA driver serves CUDA {}, and this build needs CUDA {}", driver / 1000,
                CUDART_VERSION / 1000);
  }
  check(status, "count the GPUs");
  if (index >= count) throw Error("there is no GPU {}: the highest is {}", index, count - 1);
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) {
    require_card(index);
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "describe the GPU");
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index), "read the GPU's clock");
    card_ = {index,
             properties.name,
             properties.multiProcessorCount,
             1e3 * kilohertz,
             10 * properties.major + properties.minor,
             properties.sharedMemPerBlockOptin};
    if (card_.architecture < oldest_architecture()) {
      throw Error("the {} is older than sm_{}", card_.name, oldest_architecture());
    }
    select();
    start_ = make_event();
    stop_ = make_event();
    launches_ = make_stream();
    copies_ = make_stream();
  }

  const Card& card() const override { return card_; }

  std::size_t free_bytes() override {
    select();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure free memory");
    return free;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    select();
    void* address = nullptr;
    check(cudaMalloc(&address, bytes), fmt::format("allocate {} MiB", bytes >> 20));
    std::shared_ptr<void> memory(address, Releaser<cudaFree>{});
    finish_copy(cudaMemsetAsync(address, 0, bytes, copies_.get()), "clear memory");
    return memory;
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    select();
    finish_copy(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, copies_.get()), "copy memory");
  }

  void prefer_fetch_size(std::size_t bytes) override {
    select();
    const cudaError_t status = cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, bytes);
    if (status != cudaErrorUnsupportedLimit) check(status, "set the size of L2's fetches");
  }

  Kernel load(const Image& image, const std::string& name) override {
    select();
    cudaKernel_t handle = nullptr;
    check(cudaLibraryGetKernel(&handle, library(image), name.c_str()), "find " + name);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, handle), "load " + name);
    const SharedMemory& memory = image.field.shared_memory;
    int threads = attributes.maxThreadsPerBlock;
    while (threads > image.field.least_block && memory.bytes(threads) > card_.shared_bytes)
      threads /= 2;
    const std::size_t shared_bytes = memory.bytes(threads);
    check(cudaFuncSetAttribute(handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "reserve shared memory for " + name);
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle, threads, shared_bytes),
          "find the occupancy of " + name);
    return {handle, threads, memory, blocks * card_.multiprocessors, image.field.least_block};
  }

  double launch(const Kernel& kernel, Grid grid, std::span<void*> arguments) override {
    select();
    check(cudaEventRecord(start_.get(), launches_.get()), "record an event");
    check(cudaLaunchKernel(kernel.handle, dim3(static_cast<unsigned>(grid.blocks)),
                           dim3(grid.block_threads), arguments.data(),
                           kernel.shared_memory.bytes(grid.block_threads), launches_.get()),
          "launch a kernel");
    check(cudaEventRecord(stop_.get(), launches_.get()), "record an event");
    check(cudaEventSynchronize(stop_.get()), "finish a kernel");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "time a kernel");
    return milliseconds / 1e3;
  }

 private:
  /// CUDA's current device belongs to the calling thread.
  void select() const { check(cudaSetDevice(card_.index), "select the GPU"); }

  void finish_copy(cudaError_t started, std::string_view action) const {
    check(started, action);
    check(cudaStreamSynchronize(copies_.get()), action);
  }

  cudaLibrary_t library(const Image& image) {
    Library& loaded = libraries_[image.code];
    if (!loaded) {
      cudaLibrary_t handle = nullptr;
      check(cudaLibraryLoadData(&handle, image.code, nullptr, nullptr, 0, nullptr, nullptr, 0),
            "load an image");
      loaded.reset(handle);
    }
    return loaded.get();
  }

  Card card_;
  Event start_;
  Event stop_;
  Stream launches_;
  Stream copies_;
  std::map<const void*, Library> libraries_;
};

}  // namespace

int Device::count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::unique_ptr<Device> Device::open(int index) { return std::make_unique<CudaDevice>(index); }

}  // namespace limbsmith::gpu
