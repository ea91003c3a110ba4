// A shortcut through the lexer's innermost step. tree-sitter's own serves every encoding, included
// ranges and logging, at three calls a character. The layout is private to the version in go.mod:
// walk_test.go holds the trees against those of an untouched parser.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct { uint32_t offset, row, column; } LexerPlace;

// The start of a TSParser.
typedef struct Lexer Lexer;
struct Lexer {
  int32_t lookahead;
  uint16_t result_symbol;
  void (*advance)(Lexer *, bool skip);
  void *other_steps[4];
  LexerPlace place, token_start, token_end;
  void *included_ranges;
  const char *piece;
  void *input_and_logger[5];
  uint32_t range_count, range_index, piece_start, piece_size, lookahead_size;
};

static __thread void (*lexer_general_advance)(Lexer *, bool skip);

static void lexer_advance(Lexer *lexer, bool skip) {
  uint32_t next = lexer->place.offset + 1 - lexer->piece_start;
  bool is_plain = lexer->piece && lexer->lookahead_size == 1 && next < lexer->piece_size && !(lexer->piece[next] & 0x80);
  if (!is_plain) {
    lexer_general_advance(lexer, skip);
    return;
  }
  bool ends_line = lexer->lookahead == '\n';
  LexerPlace place = {lexer->place.offset + 1, lexer->place.row + ends_line, ends_line ? 0 : lexer->place.column + 1};
  lexer->place = place;
  if (skip) lexer->token_start = place;
  lexer->lookahead = lexer->piece[next];
}

// lexer_shorten is for a new parser that will read the whole of a UTF-8 text.
static inline void lexer_shorten(void *parser) {
  Lexer *lexer = parser;
  lexer_general_advance = lexer->advance;
  lexer->advance = lexer_advance;
}
