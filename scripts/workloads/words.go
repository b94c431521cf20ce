// Strings, maps and sorting. Usage: words ROUNDS
package main

import (
	"fmt"
	"math/rand"
	"os"
	"sort"
	"strconv"
	"strings"
)

func makeWords(dice *rand.Rand) []string {
	words := make([]string, 2000)
	for i := range words {
		words[i] = fmt.Sprintf("w%d", dice.Intn(5000))
	}
	return words
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	dice, sum := rand.New(rand.NewSource(1)), 0
	for ; rounds > 0; rounds-- {
		words := makeWords(dice)
		sort.Strings(words)
		counts, groups := map[string]int{}, map[string][]int{}
		for _, word := range words {
			counts[strings.ToUpper(word)]++
			groups[word[:2]] = append(groups[word[:2]], len(word))
		}
		sum += len(counts) + len(groups) + len(strings.Split(strings.Join(words, " "), "1"))
	}
	fmt.Println(sum)
}
