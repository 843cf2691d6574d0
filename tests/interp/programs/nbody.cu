// One step of a tiled gravity simulation.
__global__ void step(float4 *velocity, const float4 *__restrict__ body, float dt, int n) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = __ldg(&body[i]);
  float3 a = make_float3(0, 0, 0);
  for (int base = 0; base < n; base += blockDim.x) {
    tile[threadIdx.x] = body[base + threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int j = 0; j < blockDim.x; ++j) {
      float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
      float inverse = rsqrtf(__fmaf_rn(dx, dx, dy * dy + dz * dz + 0.01f));
      float s = tile[j].w * inverse * inverse * inverse;
      a.x += dx * s, a.y += dy * s, a.z += dz * s;
    }
    __syncthreads();
  }
  velocity[i] = make_float4(a.x * dt, a.y * dt, a.z * dt, norm3df(a.x, a.y, a.z));
}
