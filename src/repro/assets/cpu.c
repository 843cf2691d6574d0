
/* The device: this CPU, with one thread for each of a group's, and one group after another. */
#include <dlfcn.h>
#include <pthread.h>

struct thread {
  pthread_t handle;
  unsigned id[3];
};
static __thread const struct thread *self;
static const struct dispatch *running;
static unsigned group[3];
static void *values[1024];

/* A barrier waits for the threads that have not returned. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static unsigned alive, waiting, generation;

static void arrive(int returning) {
  pthread_mutex_lock(&lock);
  unsigned mine = generation;
  returning ? --alive : ++waiting;
  if (waiting == alive) {
    waiting = 0;
    ++generation;
    pthread_cond_broadcast(&released);
  }
  while (!returning && generation == mine)
    pthread_cond_wait(&released, &lock);
  pthread_mutex_unlock(&lock);
}

/* run.sh renames a GPU's intrinsics to these. */
void gpu_barrier(void) { arrive(0); }
#define IDS(axis, i)                                                                               \
  unsigned gpu_tid_##axis(void) { return self->id[i]; }                                            \
  unsigned gpu_ntid_##axis(void) { return running->block[i]; }                                     \
  unsigned gpu_ctaid_##axis(void) { return group[i]; }                                             \
  unsigned gpu_nctaid_##axis(void) { return running->grid[i]; }
IDS(x, 0)
IDS(y, 1)
IDS(z, 2)

static void *symbol(const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  if (!address)
    stop("find a kernel or variable", 0);
  return address;
}

static void load(const char *image) { (void)image; }
static uint64_t place(const struct buffer *b) {
  return (uintptr_t)(b->is_global ? symbol(b->name) : aligned_alloc(256, (b->size | 255) + 1));
}
static void copy_in(int i, const void *data) {
  memcpy((void *)addresses[i], data, buffers[i].size);
}
static void copy_out(int i, void *data) { memcpy(data, (void *)addresses[i], buffers[i].size); }

static void *run_thread(void *thread) {
  char entry[32];
  snprintf(entry, sizeof entry, "repro_enter_%d", (int)(running - dispatches));
  self = thread;
  ((void (*)(void *, void **))symbol(entry))(symbol(running->kernel), values);
  arrive(1);
  return NULL;
}

static void run_group(const unsigned *block) {
  unsigned count = alive = block[0] * block[1] * block[2];
  struct thread *threads = calloc(count, sizeof *threads);
  for (unsigned i = 0; i < count; ++i) {
    threads[i] =
        (struct thread){.id = {i % block[0], i / block[0] % block[1], i / block[0] / block[1]}};
    int code = pthread_create(&threads[i].handle, NULL, run_thread, &threads[i]);
    if (code)
      stop("start a thread", code);
  }
  for (unsigned i = 0; i < count; ++i)
    pthread_join(threads[i].handle, NULL);
  free(threads);
}

static void launch(const struct dispatch *d) {
  static void *pointees[1024];
  for (unsigned i = 0; i < d->count; ++i) {
    const struct argument *a = &d->arguments[i];
    pointees[i] =
        a->kind == LOCAL ? malloc(a->size) : with_addresses(a->data, a->size, a->pointers);
    values[i] = a->kind == LOCAL || a->kind == BY_VALUE ? &pointees[i] : pointees[i];
  }
  running = d;
  for (group[2] = 0; group[2] < d->grid[2]; ++group[2])
    for (group[1] = 0; group[1] < d->grid[1]; ++group[1])
      for (group[0] = 0; group[0] < d->grid[0]; ++group[0])
        run_group(d->block);
}
