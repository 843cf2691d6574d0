// European option prices, and the normal quantile of each call's delta.
__global__ void price(float *call, float *put, float *quantile, const float *spot,
                      const float *strike, const float *years, float rate, float vol, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float root = sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * vol * vol) * years[i]) / (vol * root);
    float d2 = d1 - vol * root, discount = strike[i] * __expf(-rate * years[i]);
    call[i] = spot[i] * normcdff(d1) - discount * normcdff(d2);
    put[i] = discount * 0.5f * erfcf(d2 * 0.70710678f) - spot[i] * normcdff(-d1);
    quantile[i] = normcdfinvf(fminf(fmaxf(normcdff(d1), 0.01f), 0.99f));
  }
}
