// Shades a sphere, with one ray for each pixel.
kernel void shade(global uchar4 *pixels, global float *depth, float4 sphere) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  int2 size = (int2)(get_global_size(0), get_global_size(1));
  float3 ray = normalize((float3)(convert_float2(at) / convert_float2(size) - 0.47f, 1));
  float b = dot(ray, sphere.xyz), d = b * b - dot(sphere.xyz, sphere.xyz) + pown(sphere.w, 2);
  float t = b - native_sqrt(fmax(d, 0.01f));
  float3 normal = fast_normalize(t * ray - sphere.xyz);
  float light = powr(max(dot(normal, (float3)(0, 0.6f, -0.8f)), 0.05f), 2.2f);
  pixels[mad24(at.y, size.x, at.x)] = convert_uchar4_sat((float4)(light, step(0.0f, d), 0.5f, 1) * 255);
  depth[at.y * size.x + at.x] = distance(t * ray, (float3)(0)) + degrees(acospi(ray.z));
}
