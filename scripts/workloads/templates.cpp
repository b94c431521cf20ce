// Slow to compile: it gives the compiler deep, varied call stacks.
#include <algorithm>
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <regex>
#include <unordered_map>

template <int N> struct Key {
    int value;
    bool operator<(const Key &other) const
    {
        return value < other.value;
    }
};

template <int N> long churn(const std::string &text)
{
    std::map<Key<N>, std::vector<std::string>> groups;
    std::vector<Key<N>> keys(text.size(), Key<N>{N});
    std::stable_sort(keys.begin(), keys.end());
    for (auto key : keys)
        groups[key].push_back(text);
    if constexpr (N > 0)
        return groups.size() + churn<N - 1>(text);
    return std::regex_match(text, std::regex("(a|b)*c+"));
}

int main(int, char **argv)
{
    std::cout << std::async(churn<24>, argv[0]).get() << '\n';
}
