#include "outer_problem.h"

#ifdef X86_KERNELS
#include <immintrin.h>

#define KERNEL attend_avx512
#define STEPPER step_avx512
#define ENCODER encode_avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,fma")))
#define NATIVE_MAX _mm512_max_ps
#define NATIVE_MIN _mm512_min_ps
#define NATIVE_LOAD(from, count) _mm512_maskz_loadu_ps((1 << (count)) - 1, from)
#define NATIVE_STORE(to, count, x) _mm512_mask_storeu_ps(to, (1 << (count)) - 1, x)
#define NATIVE_ANY(condition) _mm512_test_epi32_mask((__m512i)(condition), (__m512i)(condition))
#include "outer_kernel.h"
#include "step_kernel.h"
#include "encode_kernel.h"
#endif
