// CUDA, built with clang:
//
//   clang++ -O2 --cuda-gpu-arch=sm_90 cuda_kernels.cu -L/usr/local/cuda/lib64 -lcudart -o program
//   culprit capture --ir cuda_kernels.cu --cpu sm_90 -o cases -- ./program [LAUNCHES]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int Count = 128;

struct View {
  float *Data;
  int Size;
  short Stride;
};

struct Node {
  Node *Next;
  long Value;
};

__constant__ float Weights[4];
__device__ unsigned Calls;

__global__ void weigh(View In, float *Out) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < In.Size)
    Out[I] = In.Data[I * In.Stride] * Weights[I % 4];
  if (I == 0)
    ++Calls;
}

__global__ void sumList(const Node *Head, long *Out) {
  long Sum = threadIdx.x;
  for (const Node *N = Head; N; N = N->Next)
    Sum += N->Value;
  Out[threadIdx.x] = Sum;
}

template <class T> __global__ void reverse(T *Data) {
  extern __shared__ T Tile[];
  Tile[threadIdx.x] = Data[threadIdx.x];
  __syncthreads();
  Data[threadIdx.x] = Tile[blockDim.x - 1 - threadIdx.x];
}

template <class T> T *upload(const std::vector<T> &Values) {
  T *Copy = nullptr;
  cudaMalloc(&Copy, Values.size() * sizeof(T));
  cudaMemcpy(Copy, Values.data(), Values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return Copy;
}

int main(int ArgumentCount, char **Arguments) {
  std::vector<float> Ramp(3 * Count);
  std::generate(Ramp.begin(), Ramp.end(), [Next = 0.F]() mutable { return Next += 0.5F; });
  float *Data = upload(Ramp);
  const float HostWeights[4] = {1, -2, 0.25F, 8};
  cudaMemcpyToSymbol(Weights, HostWeights, sizeof(HostWeights));
  for (int Round = 0; Round < 2; ++Round)
    weigh<<<2, Count / 2>>>({Data, Count, 2}, Data + 2 * Count);

  Node *Head = nullptr;
  for (long Value : {100, 20, 3})
    Head = upload<Node>({{Head, Value}});
  long *Sums = upload(std::vector<long>(32)), First = 0;
  cudaStream_t Stream;
  cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
  sumList<<<1, 32, 0, Stream>>>(Head, Sums);
  cudaStreamSynchronize(Stream);
  cudaMemcpy(&First, Sums, sizeof(First), cudaMemcpyDeviceToHost);

  auto Reverse = [&] { reverse<<<1, Count, Count * sizeof(float), Stream>>>(Data); };
  Reverse();
  // Launches in a graph are not saved, but the graph must still work.
  cudaGraph_t Graph;
  cudaGraphExec_t Runnable;
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
  Reverse();
  cudaStreamEndCapture(Stream, &Graph);
  cudaGraphInstantiate(&Runnable, Graph, 0);
  cudaGraphLaunch(Runnable, Stream);

  if (int Launches = ArgumentCount > 1 ? std::atoi(Arguments[1]) : 0) {
    double Best = 1e30;
    for (int Round = 0; Round < 10; ++Round) {
      auto Start = std::chrono::steady_clock::now();
      for (int I = 0; I < Launches; ++I)
        Reverse();
      cudaDeviceSynchronize();
      std::chrono::duration<double, std::micro> Taken = std::chrono::steady_clock::now() - Start;
      Best = std::min(Best, Taken.count());
    }
    std::printf("%.2f us per launch\n", Best / Launches);
  }
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess || First != 123;
}
