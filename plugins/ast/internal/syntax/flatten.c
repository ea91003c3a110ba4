#include "flatten.h"

#include "lexer.h"
#include "walk.h"

// The part of tree-sitter's public interface that is used here. The Go binding links the library
// in, but does not export its header.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct {
  void *payload;
  const char *(*read)(void *payload, uint32_t offset, TSPoint position, uint32_t *length);
  enum { UTF8, UTF16 } encoding;
} TSInput;

void *ts_parser_new(void);
bool ts_parser_set_language(void *parser, const void *language);
void *ts_parser_parse(void *parser, const void *old_tree, TSInput input);
TSNode ts_tree_root_node(const void *tree);
uint32_t ts_node_descendant_count(TSNode);

// Text is handed over in small pieces, each counted as work, so that a lexer that scans the same
// text again and again runs out.
enum { PIECE_BYTES = 128, WORK_PER_PIECE = 16 };

typedef struct {
  Arena *arena;
  const char *text;
  uint32_t length;
} Input;

static const char *read_piece(void *payload, uint32_t offset, TSPoint position, uint32_t *length) {
  Input *input = payload;
  arena_spend(input->arena, WORK_PER_PIECE);
  uint32_t left = offset < input->length ? input->length - offset : 0;
  *length = left < PIECE_BYTES ? left : PIECE_BYTES;
  return left ? input->text + offset : "";
}

static FlatTree flatten(TSNode root, const void *language, const uint8_t *treatments, FlatLimits limits) {
  FlatTree flat = {.count = 1, .first_error = UINT32_MAX, .first_excess_token = UINT32_MAX};
  FlatNode *nodes = flat.nodes = arena_alloc(sizeof(FlatNode) * ((size_t)ts_node_descendant_count(root) + 1));
  nodes[0] = (FlatNode){.flags = FLAG_HAS_ERROR};
  Walk walk = {.language = language};
  WalkNode node = walk_root(&walk, root.id);
  uint32_t parent = 0, depth = 0, tokens = 0;

  do {
    uint16_t symbol = node.symbol + 1;
    bool has_error = (nodes[parent].flags & FLAG_HAS_ERROR) && node.has_error;
    bool descended = false;

    if (treatments[symbol] != SYMBOL_DROPPED) {
      uint32_t index = flat.count++;
      nodes[index] = (FlatNode){symbol, node.field, has_error ? FLAG_HAS_ERROR : 0, node.start, node.end, flat.count, parent};
      if (depth == limits.depth) flat.too_deep = true;
      else descended = treatments[symbol] == SYMBOL_KEPT && node.branch;
      if (descended) walk_enter(&walk, &node), parent = index, depth++;
    }
    if (has_error && (symbol == 0 || !descended) && flat.first_error == UINT32_MAX) {
      flat.first_error = node.start;
    }
    if (!descended && tokens++ == limits.tokens) flat.first_excess_token = node.start;

    while (depth && !walk_next(&walk, &node)) {
      FlatNode *finished = &nodes[parent];
      // A missing token that the grammar hides shows only in its ancestors.
      if ((finished->flags & FLAG_HAS_ERROR) && flat.first_error == UINT32_MAX) flat.first_error = finished->start;
      finished->after = flat.count;
      parent = finished->parent, depth--;
    }
  } while (depth);
  nodes[0].flags = 0;
  return flat;
}

static FlatTree parse(Input *input, const void *language, const uint8_t *treatments, FlatLimits limits) {
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  lexer_shorten(parser);
  void *tree = ts_parser_parse(parser, NULL, (TSInput){input, read_piece, UTF8});
  if (!tree) return (FlatTree){.failure = ARENA_OUT_OF_WORK};
  return flatten(ts_tree_root_node(tree), language, treatments, limits);
}

FlatTree flat_parse(Arena *arena, const void *language, const uint8_t *treatments, const char *text,
                    uint32_t length, FlatLimits limits) {
  Input input = {arena, text, length};
  FlatTree flat;
  arena_enter(arena, limits.work);
  switch (setjmp(arena->escape)) {
  case 0:
    flat = parse(&input, language, treatments, limits);
    break;
  case ARENA_OUT_OF_MEMORY:
    flat = (FlatTree){.failure = ARENA_OUT_OF_MEMORY};
    break;
  default:
    flat = (FlatTree){.failure = ARENA_OUT_OF_WORK};
  }
  arena_leave(arena);
  return flat;
}
