package network

import . "github.com/gomlx/gomlx/core/graph"

// TagLoss is the cross-entropy of the tags. gold holds each piece's weight in
// the column of its tag, and 0 elsewhere.
//
//	logProbabilities, gold [N, tags] -> scalar
func TagLoss(logProbabilities, gold *Node) *Node {
	return Neg(ReduceAllSum(Mul(logProbabilities, gold)))
}

// RelationLoss is the binary cross-entropy of each candidate and label, with
// the logsumexp of the candidate's mention pairs for its logit.
//
//	logits [P, L]; members [C, P]; gold, weights [C, L] -> scalar
func RelationLoss(logits, members, gold, weights *Node) *Node {
	// The bounds only keep the sums finite.
	odds := AddScalar(DotProduct(members, Exp(ClipScalar(logits, -40, 40))), 1e-18)
	return ReduceAllSum(Mul(weights, Sub(Log1p(odds), Mul(gold, Log(odds)))))
}

// ExclusiveLoss is the softmax cross-entropy of each row's labels, with a logit
// of 0 for none. A row's weight stands in the column of each label that fits it.
//
//	logits, gold, weights [P, L] -> scalar
func ExclusiveLoss(logits, gold, weights *Node) *Node {
	odds := ReduceSum(Mul(Exp(MinScalar(logits, 40)), Sign(weights)), 1)
	return Sub(ReduceAllSum(Mul(ReduceMax(weights, 1), Log1p(odds))), ReduceAllSum(Mul(weights, Mul(gold, MinScalar(logits, 40)))))
}

// RankingLoss is equation 2 of Chen et al. (2019): max(0, 1 - g(d) + g(d')) for a
// positive d and a negative d'. As g is the softmax's probability, the hinge never
// clips, and the sum falls into 1 - g(d) for each positive and g(d') for each
// negative. So the two need not share a pass. It takes what ExclusiveLoss does.
func RankingLoss(logits, gold, weights *Node) *Node {
	odds := Mul(Exp(MinScalar(logits, 40)), Sign(weights))
	right := Add(ReduceSum(Mul(odds, gold), 1), OneMinus(ReduceMax(gold, 1)))
	return ReduceAllSum(Mul(ReduceMax(weights, 1), OneMinus(Div(right, OnePlus(ReduceSum(odds, 1))))))
}
