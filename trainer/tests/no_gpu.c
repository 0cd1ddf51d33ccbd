// Stands in for the CUDA libraries, so that ONNX Runtime's real CUDA provider runs with no GPU.
// It computes nothing. It logs each kernel and copy, which shows placement and fusion but neither numbers nor speed.
// test_cuda.py adds a function that only succeeds for each other symbol that the provider needs.

#define _GNU_SOURCE
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int log_file = -1;

__attribute__((constructor)) static void open_log(void) {
    log_file = open(getenv("NO_GPU_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static int note(const char *event) {
    char line[4096];
    int size = snprintf(line, sizeof line, "%d %.4000s\n", gettid(), event);
    return write(log_file, line, size) == size ? 0 : cudaErrorUnknown;
}

// The device. NO_GPU_SM is its compute capability, such as 90 for an H100.

cudaError_t cudaGetDeviceCount(int *count) { return *count = 2, 0; }

static __thread int device;
cudaError_t cudaSetDevice(int number) { return device = number, 0; }
cudaError_t cudaGetDevice(int *number) { return *number = device, 0; }

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int number) {
    int sm = atoi(getenv("NO_GPU_SM"));
    *properties = (struct cudaDeviceProp){
        .name = "no GPU", .major = sm / 10, .minor = sm % 10, .multiProcessorCount = 100, .warpSize = 32,
        .totalGlobalMem = 1ull << 36, .sharedMemPerBlock = 48 << 10, .sharedMemPerBlockOptin = 160 << 10,
        .sharedMemPerMultiprocessor = 164 << 10, .maxThreadsPerBlock = 1024, .maxThreadsPerMultiProcessor = 2048,
        .maxThreadsDim = {1024, 1024, 64}, .maxGridSize = {2147483647, 65535, 65535},
    };
    return 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int number) {
    int sm = atoi(getenv("NO_GPU_SM"));
    *value = attribute == cudaDevAttrComputeCapabilityMajor ? sm / 10 : attribute == cudaDevAttrComputeCapabilityMinor ? sm % 10 : 160 << 10;
    return 0;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) { return *available = *total = 1ull << 36, 0; }
cudaError_t cudaDriverGetVersion(int *version) { return *version = 13000, 0; }
cudaError_t cudaRuntimeGetVersion(int *version) { return *version = 13000, 0; }
const char *cudaGetErrorString(cudaError_t error) { return "an error of the stand-in"; }
const char *cudaGetErrorName(cudaError_t error) { return "cudaErrorUnknown"; }

// Memory. What comes back from the device is all zeros.

cudaError_t cudaMalloc(void **pointer, size_t size) { return posix_memalign(pointer, 512, size) ? cudaErrorMemoryAllocation : 0; }
cudaError_t cudaMallocHost(void **pointer, size_t size) { return cudaMalloc(pointer, size); }
cudaError_t cudaFree(void *pointer) { return free(pointer), 0; }
cudaError_t cudaFreeHost(void *pointer) { return free(pointer), 0; }

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    if (kind == cudaMemcpyDeviceToHost) memset(to, 0, size);
    return note(kind == cudaMemcpyDeviceToHost ? "to host" : kind == cudaMemcpyHostToDevice ? "to device" : "copy");
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy(to, from, size, kind);
}

// Handles only have to be something other than null.

static int create(void *handle) { return *(void **)handle = &log_file, 0; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) { return create(stream); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) { return create(event); }
int cublasCreate_v2(void *handle) { return create(handle); }
int cublasLtCreate(void *handle) { return create(handle); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return *status = cudaStreamCaptureStatusNone, 0;
}

// Kernels. The provider registers each one's name as it loads.

static struct { const void *function; const char *name; } kernels[1 << 17];
static int registered;

void **__cudaRegisterFatBinary(void *binary) { return binary; }

void __cudaRegisterFunction(void **binary, const void *function, char *unused, const char *name) {
    kernels[registered].function = function, kernels[registered++].name = name;
}

static int launch(const void *function) {
    for (int i = 0; i < registered; i++)
        if (kernels[i].function == function) return note(kernels[i].name);
    return cudaErrorInvalidDeviceFunction;
}

unsigned __cudaPushCallConfiguration(void) { return 0; }
int __cudaGetKernel(const void **kernel, const void *function) { return *kernel = function, 0; }
int __cudaLaunchKernel(const void *kernel) { return launch(kernel); }

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t stream) {
    return launch(function);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function, void **arguments) { return launch(function); }

size_t cudnnGetVersion(void) { return 91400; }
int cudnnCreate(void *handle) { return create(handle); }
int cudnnReduceTensor(void) { return note("cudnn reduce"); }
int cudnnBackendCreateDescriptor(void) { return note("cudnn plan"); }

int cublasGemmEx(void) { return note("gemm"); }
int cublasSgemm_v2(void) { return note("gemm"); }
int cublasLtMatmul(void) { return note("gemm"); }
int cublasGemmBatchedEx(void) { return note("batched gemm"); }
int cublasSgemmBatched(void) { return note("batched gemm"); }
int cublasGemmStridedBatchedEx(void) { return note("batched gemm"); }
int cublasSgemmStridedBatched(void) { return note("batched gemm"); }
