#include "host/text.h"

#include "tests/support/check.h"

namespace gputally {

TEST_CASE("a number is the whole text or nothing") {
  CHECK(parse_integer<int>(" -42\r\n") == -42);
  CHECK(parse_integer<unsigned>("0x73bf\n", 16) == 0x73BFU);
  CHECK(parse_integer<std::uint64_t>("25637161804") == 25637161804U);
  for (const auto* text : {"", "\n", "12abc", "1 2", "1.5", "-1", "18446744073709551616"}) {
    CHECK_FALSE(parse_integer<std::uint64_t>(text));
  }
  CHECK(parse_decimal("2.5 ") == 2.5);
  for (const auto* text : {"nan", "inf", "1e999", "2,5"}) CHECK_FALSE(parse_decimal(text));
}

TEST_CASE("a key matches only whole and at the start of a line") {
  const std::string_view text = "OF_PCI_ID=1\nPCI_IDS=2\nPCI_ID=3\r\nLAST=";
  CHECK(find_value(text, "PCI_ID", "=") == "3");
  CHECK(find_value(text, "LAST", "=") == "");
  CHECK_FALSE(find_value(text, "ID", "="));
}

TEST_CASE("only invalid UTF-8 is replaced") {
  const std::string mark = "\xEF\xBF\xBD";
  CHECK(repair_utf8("é€😀") == "é€😀");
  CHECK(repair_utf8(std::string_view("a\0b", 3)) == "a" + mark + "b");
  CHECK(repair_utf8("\xC0\xAF") == mark + mark);                        // overlong
  CHECK(repair_utf8("\xED\xA0\x80") == mark + mark + mark);             // surrogate
  CHECK(repair_utf8("\xF4\x90\x80\x80") == mark + mark + mark + mark);  // past U+10FFFF
  CHECK(repair_utf8("x\xE2\x82") == "x" + mark + mark);                 // cut short
}

TEST_CASE("quoted text holds no control character") {
  CHECK(quote("a\"b\\c\n\x1b") == R"("a\"b\\c\u000a\u001b")");
}

}  // namespace gputally
