// Walks a tree by reading tree-sitter's own structures, since its cursor works out a node's place
// anew at every call. The layouts are private to the version in go.mod: walk_test.go holds this walk
// against that cursor.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "arena.h"

_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the layouts are for 64-bit little-endian machines");

typedef struct { uint16_t first, count; } FieldRange;
typedef struct { uint16_t field; uint8_t child; bool inherited; } FieldEntry;

// The start of a TSLanguage.
typedef struct {
  uint32_t other_counts[8], field_count;
  uint16_t aliases_per_production;
  const void *parse_tables[4], *names[2];
  const FieldRange *field_ranges; // by production
  const FieldEntry *field_entries;
  const void *symbol_metadata;
  const uint16_t *public_symbols, *alias_map, *aliases;
} Language;

// A subtree is a small leaf packed into 64 bits, or else points to a Record, which its children precede.
typedef uint64_t Subtree;
enum { PACKED = 1, PACKED_VISIBLE = 1 << 1, PACKED_EXTRA = 1 << 3, PACKED_MISSING = 1 << 5 };
enum { PACKED_SYMBOL_SHIFT = 8, PACKED_PADDING_SHIFT = 48, PACKED_SIZE_SHIFT = 56 };

typedef struct {
  uint32_t references, padding, padding_point[2], size, size_point[2], lookahead, error_cost, child_count;
  uint16_t symbol, state, flags;
  // The rest holds only if there are children.
  _Alignas(8) uint32_t visible_children;
  uint32_t other_counts[3];
  uint16_t repeat_depth, production;
} Record;
enum { RECORD_VISIBLE = 1, RECORD_EXTRA = 1 << 2, RECORD_MISSING = 1 << 9 };

typedef struct {
  const Record *branch; // NULL unless something visible lies below
  uint32_t start, end;
  uint16_t symbol, field;
  bool visible, extra, has_error;
} WalkNode;

// A level is a branch whose children are being visited. A hidden one lends them to its parent.
typedef struct {
  const Subtree *next;
  const Record *branch; // where the children end
  uint32_t offset;      // before the next child's padding
  uint32_t position;    // of the next child, not counting extras such as comments
  uint16_t field;       // for children that have none of their own
  bool hidden;
} WalkLevel;

typedef struct {
  const Language *language;
  WalkLevel *levels;
  uint32_t depth, capacity;
} Walk;

static inline WalkNode walk_read(Subtree subtree, uint32_t offset) {
  if (subtree & PACKED) {
    uint32_t start = offset + (uint8_t)(subtree >> PACKED_PADDING_SHIFT);
    return (WalkNode){NULL, start, start + (uint8_t)(subtree >> PACKED_SIZE_SHIFT), (uint8_t)(subtree >> PACKED_SYMBOL_SHIFT), 0,
                      subtree & PACKED_VISIBLE, subtree & PACKED_EXTRA, subtree & PACKED_MISSING};
  }
  const Record *record = (const Record *)subtree;
  uint32_t start = offset + record->padding;
  return (WalkNode){record->child_count && record->visible_children ? record : NULL, start, start + record->size, record->symbol, 0,
                    record->flags & RECORD_VISIBLE, record->flags & RECORD_EXTRA, record->error_cost || record->flags & RECORD_MISSING};
}

static inline uint16_t walk_public_symbol(const Walk *walk, uint16_t symbol) {
  return symbol == UINT16_MAX ? symbol : walk->language->public_symbols[symbol];
}

static inline WalkNode walk_root(const Walk *walk, const Subtree *root) {
  WalkNode node = walk_read(*root, 0);
  node.symbol = walk_public_symbol(walk, node.symbol);
  node.visible = true;
  return node;
}

// walk_enter makes walk_next yield the children of a node, which must have a branch.
static inline void walk_enter(Walk *walk, const WalkNode *node) {
  if (walk->depth == walk->capacity) {
    walk->capacity = 2 * walk->capacity + 64;
    WalkLevel *larger = arena_alloc(sizeof(WalkLevel) * walk->capacity);
    if (walk->depth) memcpy(larger, walk->levels, sizeof(WalkLevel) * walk->depth);
    walk->levels = larger;
  }
  const Subtree *first = (const Subtree *)node->branch - node->branch->child_count;
  uint32_t offset = node->start - walk_read(*first, 0).start;
  walk->levels[walk->depth++] = (WalkLevel){first, node->branch, offset, 0, node->visible ? 0 : node->field, !node->visible};
}

// walk_label gives the level's next child the alias and the field that the production has for it.
static inline void walk_label(const Language *language, WalkLevel *level, WalkNode *node) {
  uint32_t production = level->branch->production, position = level->position++;
  uint16_t alias = production ? language->aliases[production * language->aliases_per_production + position] : 0;
  if (alias) node->symbol = alias, node->visible = true;
  node->field = level->field;
  if (!language->field_count) return;
  FieldRange range = language->field_ranges[production];
  for (const FieldEntry *entry = language->field_entries + range.first; range.count--; entry++) {
    if (entry->child == position && !entry->inherited) {
      node->field = entry->field;
      return;
    }
  }
}

// walk_next yields the next child of the node that was last entered, or else leaves that node.
static inline bool walk_next(Walk *walk, WalkNode *node) {
  for (;;) {
    WalkLevel *level = &walk->levels[walk->depth - 1];
    if (level->next == (const Subtree *)level->branch) {
      walk->depth--;
      if (level->hidden) continue;
      return false;
    }
    *node = walk_read(*level->next++, level->offset);
    level->offset = node->end;
    if (!node->extra) walk_label(walk->language, level, node);
    if (node->visible) {
      node->symbol = walk_public_symbol(walk, node->symbol);
      return true;
    }
    if (node->branch) walk_enter(walk, node);
  }
}
