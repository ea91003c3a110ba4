#include "arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

// Each block follows a header that holds its size class. Small classes are STEP bytes apart, and
// large ones are powers of two.
typedef uint64_t Header;
enum { STEP = 16, SMALL_CLASSES = 32, SMALL_LIMIT = STEP * SMALL_CLASSES };

// The clock is a backstop for work that neither allocates nor reads.
enum { WORK_BETWEEN_CLOCKS = 1 << 14, CPU_SECONDS = 10 };

static __thread Arena *current;

static inline unsigned class_of(size_t size) {
  if (size <= SMALL_LIMIT) return (size + STEP - 1) / STEP;
  return SMALL_CLASSES + 63 - __builtin_clzll(size - 1);
}

static inline size_t capacity_of(unsigned class) {
  if (class <= SMALL_CLASSES) return (size_t)class * STEP;
  return (size_t)2 << (class - SMALL_CLASSES);
}

static inline int owns(const Arena *arena, const void *block) {
  return arena && (const char *)block >= arena->base && (const char *)block < arena->end;
}

static void check_limits(Arena *arena) {
  struct timespec now = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  if (!arena->cpu_deadline) arena->cpu_deadline = now.tv_sec + CPU_SECONDS;
  if (arena->work_left <= 0 || now.tv_sec > arena->cpu_deadline) longjmp(arena->escape, ARENA_OUT_OF_WORK);
  arena->next_check = arena->work_left - WORK_BETWEEN_CLOCKS;
}

void arena_spend(Arena *arena, int work) {
  if ((arena->work_left -= work) < arena->next_check) check_limits(arena);
}

void *arena_alloc(size_t size) {
  Arena *arena = current;
  if (!arena) return malloc(size);
  arena_spend(arena, 1);
  if (size > (size_t)(arena->end - arena->base)) longjmp(arena->escape, ARENA_OUT_OF_MEMORY);

  unsigned class = class_of(size ? size : 1);
  void *block = arena->spare[class];
  if (block) {
    arena->spare[class] = *(void **)block;
    return block;
  }
  size_t needed = sizeof(Header) + capacity_of(class);
  if (needed > (size_t)(arena->end - arena->next)) longjmp(arena->escape, ARENA_OUT_OF_MEMORY);
  Header *header = (Header *)arena->next;
  arena->next += needed;
  *header = class;
  return header + 1;
}

static void arena_free(void *block) {
  Arena *arena = current;
  if (!owns(arena, block)) {
    free(block);
    return;
  }
  Header class = ((Header *)block)[-1];
  *(void **)block = arena->spare[class];
  arena->spare[class] = block;
}

static void *arena_calloc(size_t count, size_t size) {
  if (!current) return calloc(count, size);
  return memset(arena_alloc(count * size), 0, count * size);
}

static void *arena_realloc(void *block, size_t size) {
  if (!block) return arena_alloc(size);
  if (!owns(current, block)) return realloc(block, size);
  size_t capacity = capacity_of(((Header *)block)[-1]);
  if (size <= capacity) return block;
  void *larger = memcpy(arena_alloc(size), block, capacity);
  arena_free(block);
  return larger;
}

void arena_install(void) { ts_set_allocator(arena_alloc, arena_calloc, arena_realloc, arena_free); }

Arena *arena_new(size_t capacity) {
  Arena *arena = calloc(1, sizeof(Arena));
  if (!arena) return NULL;
  arena->base = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (arena->base == MAP_FAILED) {
    free(arena);
    return NULL;
  }
  arena->end = arena->base + capacity;
  return arena;
}

void arena_delete(Arena *arena) {
  munmap(arena->base, arena->end - arena->base);
  free(arena);
}

void arena_enter(Arena *arena, int64_t work) {
  arena->next = arena->base;
  memset(arena->spare, 0, sizeof arena->spare);
  arena->work_left = work;
  arena->next_check = work - WORK_BETWEEN_CLOCKS;
  arena->cpu_deadline = 0;
  current = arena;
}

void arena_leave(Arena *arena) {
  size_t used = arena->next - arena->base;
  if (used > arena->touched) arena->touched = used;
  current = NULL;
}

void arena_trim(Arena *arena, size_t keep) {
  if (arena->touched <= keep) return;
  madvise(arena->base + keep, arena->touched - keep, MADV_DONTNEED);
  arena->touched = keep;
}
