// An arena holds all the memory of one parse, so that a parse can be abandoned at any point and
// needs no clean-up. It also meters the parse: every allocation is a unit of work.
#pragma once

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

enum { ARENA_OUT_OF_MEMORY = 1, ARENA_OUT_OF_WORK = 2 };
enum { ARENA_SIZE_CLASSES = 96 };

typedef struct {
  char *base, *next, *end;
  size_t touched; // the most that was used since the last trim
  void *spare[ARENA_SIZE_CLASSES];
  int64_t work_left, next_check;
  int64_t cpu_deadline; // in seconds of this thread's CPU time, or 0 until first looked at
  jmp_buf escape;       // taken with ARENA_OUT_OF_MEMORY or ARENA_OUT_OF_WORK
} Arena;

void arena_install(void);
Arena *arena_new(size_t capacity);
void arena_delete(Arena *arena);

// Between arena_enter and arena_leave, tree-sitter allocates from the arena on this thread.
void arena_enter(Arena *arena, int64_t work);
void arena_leave(Arena *arena);

void *arena_alloc(size_t size);
void arena_spend(Arena *arena, int work);

// arena_trim gives the system back what lies beyond the first `keep` bytes.
void arena_trim(Arena *arena, size_t keep);
