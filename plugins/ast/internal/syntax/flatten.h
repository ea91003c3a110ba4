// Parses a text and writes its tree into one array, so that Go crosses into C once a file.
#pragma once

#include <stdbool.h>

#include "arena.h"

// What becomes of the nodes of one symbol.
enum { SYMBOL_KEPT, SYMBOL_DROPPED, SYMBOL_CHILDLESS };
enum { FLAG_HAS_ERROR = 1 };

// Nodes are in pre-order. Node 0 stands for "no node", and node 1 is the root.
typedef struct {
  uint16_t symbol; // one more than the grammar's, so that ERROR is 0
  uint8_t field, flags;
  uint32_t start, end;
  uint32_t after; // the first node that is no descendant
  uint32_t parent;
} FlatNode;

typedef struct {
  int64_t work;
  uint32_t depth, tokens;
} FlatLimits;

// Offsets are UINT32_MAX where there is nothing to report.
typedef struct {
  int failure; // 0, ARENA_OUT_OF_MEMORY or ARENA_OUT_OF_WORK
  FlatNode *nodes;
  uint32_t count;
  uint32_t first_error, first_excess_token;
  bool too_deep;
} FlatTree;

// The result lives in the arena until its next use.
FlatTree flat_parse(Arena *arena, const void *language, const uint8_t *treatments, const char *text,
                    uint32_t length, FlatLimits limits);

uint32_t ts_language_field_count(const void *language);
const char *ts_language_field_name_for_id(const void *language, uint16_t id);
