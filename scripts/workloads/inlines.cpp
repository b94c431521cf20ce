// Spends its time in standard-library code that the optimiser inlines many levels deep.
// Usage: inlines SECONDS
#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <random>
#include <regex>
#include <unordered_map>

int main(int, char **argv)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(std::stoi(argv[1]));
    std::mt19937 dice(1);
    long sum = 0;
    while (std::chrono::steady_clock::now() < end) {
        std::vector<std::string> words(2000);
        for (auto &word : words)
            word = "w" + std::to_string(dice() % 5000);
        std::stable_sort(words.begin(), words.end());
        std::map<std::string, std::vector<int>> groups;
        std::unordered_map<std::string, double> weights;
        const std::regex pattern("w(1|2)+[0-9]*5");
        for (const auto &word : words) {
            groups[word.substr(0, 3)].push_back(std::regex_match(word, pattern));
            weights[word] += std::normal_distribution<>()(dice);
        }
        sum += groups.size() + weights.size();
    }
    std::cout << sum << '\n';
}
