// Small allocations and deep calls, whose page faults land wherever the pages happen to begin.
#include <map>
#include <string>
#include <vector>

__attribute__((noinline)) void fill_map(std::map<int, std::string> &names, int key) {
    names[key] = std::string(40 + key % 90, 'x');
}

__attribute__((noinline)) int descend(int depth) {
    volatile char frame[300] = {};
    return depth ? descend(depth - 1) + frame[depth % 300] : 0;
}

int main() {
    std::map<int, std::string> names;
    std::vector<std::vector<long>> rows;
    for (int i = 0; i < 3000; i++) {
        fill_map(names, i);
        rows.emplace_back(i % 50);
        descend(i / 50);
    }
}
