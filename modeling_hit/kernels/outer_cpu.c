/* The Python module of the CPU kernel. It takes addresses and strides, so it needs no torch headers.
   It trusts them too: cpu.py, step.py and encode.py are its only callers, and pass tensors that were checked. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "encode_problem.h"
#include "outer_problem.h"
#include "step_problem.h"

/* Below this many multiplications by a value, waking a thread costs more than it saves. */
#define WORK_PER_THREAD 32768

typedef struct {
    const char *name;
    Kernel *kernel;
    Stepper *stepper;
    Encoder *encoder;
} InstructionSet;

/* Those that this processor has, fastest first. */
static InstructionSet instruction_sets[3];
static int instruction_set_count;

static void detect_instruction_sets(void) {
    int count = 0;
#ifdef X86_KERNELS
    if (__builtin_cpu_supports("avx512f")) {
        instruction_sets[count++] = (InstructionSet){"c-avx512", attend_avx512, step_avx512, encode_avx512};
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        instruction_sets[count++] = (InstructionSet){"c-avx2", attend_avx2, step_avx2, encode_avx2};
    }
#endif
    instruction_sets[count++] = (InstructionSet){"c-portable", attend_portable, step_portable, encode_portable};
    instruction_set_count = count;
}

static const InstructionSet *find_instruction_set(const char *name) {
    for (int n = 0; n < instruction_set_count; n++) {
        if (strcmp(instruction_sets[n].name, name) == 0) return &instruction_sets[n];
    }
    PyErr_Format(PyExc_ValueError, "this processor has no kernel named '%s'", name);
    return NULL;
}

static int parse_tensor(PyObject *description, void *result) {
    Tensor *tensor = result;
    unsigned long long address;
    Py_ssize_t channel_stride;
    if (!PyArg_Parse(description, "(K(nnnn))", &address, &tensor->text_stride, &tensor->head_stride,
                     &tensor->row_stride, &channel_stride)) {
        return 0;
    }
    if (!address || channel_stride != 1) {
        PyErr_SetString(PyExc_ValueError, "the kernel needs tensors that hold data, with a last stride of 1");
        return 0;
    }
    tensor->data = (float *)(uintptr_t)address;
    return 1;
}

static int parse_mask(PyObject *description, void *result) {
    Mask *mask = result;
    unsigned long long address;
    if (description == Py_None) return 1;
    if (!PyArg_Parse(description, "(K(nn))", &address, &mask->text_stride, &mask->row_stride)) return 0;
    mask->data = (const unsigned char *)(uintptr_t)address;
    return 1;
}

static int useful_threads(const Problem *p, int available) {
    double heads = (double)p->batch * p->heads;
    double shares = heads * p->queries * p->keys * p->channels * (p->outer ? p->channels : 1) / WORK_PER_THREAD;
    /* All or one: a team of another size would make OpenMP end and restart torch's threads. */
    return available > 1 && heads > 1 && shares >= 2 ? available : 1;
}

/* From this size on, glibc maps fresh memory for every tensor. */
#define FRESH_BYTES ((size_t)32 << 20)
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* The first touch of a large output, page by small page, takes longer than computing it. */
static void ask_for_huge_pages(const Problem *p) {
#ifdef MADV_HUGEPAGE
    size_t bytes = p->batch * p->out.text_stride * sizeof(float);
    size_t unaligned = -(uintptr_t)p->out.data % HUGE_PAGE_BYTES;
    if (!p->backward && bytes >= FRESH_BYTES) {
        madvise((char *)p->out.data + unaligned, (bytes - unaligned) & -HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
#endif
}

/* High powers of small numbers underflow, and many x86 processors crawl through denormals. */
#ifdef __x86_64__
#define WITHOUT_DENORMALS(statement)                   \
    do {                                               \
        unsigned int mode = _MM_GET_FLUSH_ZERO_MODE(); \
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);    \
        statement;                                     \
        _MM_SET_FLUSH_ZERO_MODE(mode);                 \
    } while (0)
#else
#define WITHOUT_DENORMALS(statement) statement
#endif

static bool run(Kernel *kernel, const Problem *problem, int threads) {
    bool succeeded = true;
    if (threads == 1) {
        WITHOUT_DENORMALS(succeeded = kernel(problem, 1));
        return succeeded;
    }
#pragma omp parallel num_threads(threads) reduction(&& : succeeded)
    WITHOUT_DENORMALS(succeeded = kernel(problem, threads));
    return succeeded;
}

static PyObject *attend(PyObject *module, PyObject *args) {
    Problem p = {0};
    const char *name;
    int threads, causal, outer, softmax;
    if (!PyArg_ParseTuple(args, "(pppfs)i(nnnn)nO&O&O&O&O&O&|O&O&O&",
                          &causal, &outer, &softmax, &p.scale, &name, &threads,
                          &p.batch, &p.heads, &p.queries, &p.channels, &p.keys,
                          parse_mask, &p.key_mask, parse_mask, &p.query_mask,
                          parse_tensor, &p.query, parse_tensor, &p.key, parse_tensor, &p.value,
                          parse_tensor, &p.out, parse_tensor, &p.grad_query,
                          parse_tensor, &p.grad_key, parse_tensor, &p.grad_value)) {
        return NULL;
    }
    const InstructionSet *set = find_instruction_set(name);
    if (!set) return NULL;
    p.backward = p.grad_value.data != NULL;
    p.causal = causal;
    p.outer = outer;
    p.softmax = softmax;

    PyThreadState *state = PyEval_SaveThread();
    ask_for_huge_pages(&p);
    bool succeeded = run(set->kernel, &p, useful_threads(&p, threads));
    PyEval_RestoreThread(state);
    return succeeded ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *step(PyObject *module, PyObject *args) {
    const char *name;
    int threads;
    unsigned long long address;
    if (!PyArg_ParseTuple(args, "siK", &name, &threads, &address)) return NULL;
    const InstructionSet *set = find_instruction_set(name);
    if (!set) return NULL;
    PyThreadState *state = PyEval_SaveThread();
#pragma omp parallel num_threads(threads)
    set->stepper((const Step *)(uintptr_t)address);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *encode(PyObject *module, PyObject *args) {
    Packed p;
    const char *name;
    int threads;
    unsigned long long stack, starts;
    if (!PyArg_ParseTuple(args, "siKKnn", &name, &threads, &stack, &starts, &p.texts, &p.longest)) return NULL;
    const InstructionSet *set = find_instruction_set(name);
    if (!set) return NULL;
    p.stack = (const Step *)(uintptr_t)stack;
    p.starts = (const int64_t *)(uintptr_t)starts;

    bool succeeded = true;
    PyThreadState *state = PyEval_SaveThread();
#pragma omp parallel num_threads(threads) reduction(&& : succeeded)
    WITHOUT_DENORMALS(succeeded = set->encoder(&p));
    PyEval_RestoreThread(state);
    return succeeded ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *backends(PyObject *module, PyObject *unused) {
    PyObject *names = PyTuple_New(instruction_set_count);
    for (int n = 0; names && n < instruction_set_count; n++) {
        PyObject *name = PyUnicode_FromString(instruction_sets[n].name);
        if (!name || PyTuple_SetItem(names, n, name) < 0) Py_CLEAR(names);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"attend", attend, METH_VARARGS, "Run the forward pass or, given three tensors for gradients, the backward."},
    {"step", step, METH_VARARGS, "Run the decoding step that the structure at an address describes."},
    {"encode", encode, METH_VARARGS, "Run the encoder that the structure at an address describes."},
    {"backends", backends, METH_NOARGS, "Name the kernels that this processor can run, fastest first."},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_outer_cpu", .m_methods = methods};

PyMODINIT_FUNC PyInit__outer_cpu(void) {
    detect_instruction_sets();
    return PyModuleDef_Init(&definition);
}
