// At -O2, most of this is inlined many levels deep.
#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

int main(int count, char **arguments) {
    std::vector<std::string> words(arguments, arguments + count);
    std::map<std::string, std::set<size_t>> places;
    std::unordered_map<size_t, std::vector<std::string>> by_length;
    std::stable_sort(words.begin(), words.end(),
                     [](auto &a, auto &b) { return a.size() < b.size(); });
    for (size_t i = 0; i < words.size(); i++) {
        places[words[i] + "!"].insert(i);
        by_length[words[i].size()].push_back(words[i]);
    }
    std::sort(words.begin(), words.end());
    return (int)(places.size() + by_length.size());
}
