// Compiling this is a workload: several processes, deep stacks, no frame pointers.
#include <future>
#include <iostream>
#include <regex>

bool matches_in_background(const std::string &text, const std::string &pattern) {
    return std::async([&] { return std::regex_match(text, std::regex(pattern)); }).get();
}

void print_wide_words(const std::wstring &text) {
    std::wregex word(L"\\w+");
    for (std::wsregex_iterator next(text.begin(), text.end(), word), end; next != end; ++next)
        std::wcout << next->str() << L'\n';
}
