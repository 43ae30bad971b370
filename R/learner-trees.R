# CART and the random forest, each with its record.

#' Classification and regression trees, and random forests
#'
#' `learner_cart()` grows and prunes one tree, as `rpart::rpart()` does.
#' `learner_forest()` averages many unpruned trees, as `ranger::ranger()` does.
#' Both run in C, on threads, and predict any number of classes, their
#' probabilities, or a number. Predictors may be numbers or factors, may have
#' missing values, and may outnumber the rows.
#'
#' A tree splits the training rows in two, then splits each part, and so on. A
#' part is called a node, and one that is not split is a leaf. Each split is the
#' one that most lowers Gini's index for classes, or the squared error for a
#' numeric response. A numeric predictor is cut midway between two neighbouring
#' values in the node, and an infinite value counts as the largest or smallest.
#' A leaf predicts the class shares or the mean of its training rows.
#'
#' @section One tree:
#' The tree is rpart's with `maxsurrogate = 0`, so no other predictor stands in
#' for a missing one. It predicts the commonest class in the leaf, and the first
#' of any that tie.
#'
#' * **Factors** are split into the best two subsets of their levels. With more
#'   than two classes that means trying every subset, which is done for up to 16
#'   levels in a node. Beyond that, the levels are ordered by their share of
#'   each of the node's 10 commonest classes in turn, and the best cut of those
#'   orders is taken.
#' * **In training**, a predictor is judged on the rows where it is known. Rows
#'   where the chosen predictor is missing stay in the node, and go to neither
#'   side. A row with every predictor missing is not used.
#' * **In prediction**, a missing value, or a level that the node did not see,
#'   goes to the side that had more training rows. If the sides are equal, the
#'   node itself predicts.
#'
#' Three things can make the tree differ from rpart's. Of equally good splits it
#' takes the first predictor's, and its lowest cut, where rpart's choice depends
#' on rounding. An ordered factor is cut like the positions of its levels, so an
#' unseen level exactly midway goes up, not down. And rpart treats an infinite
#' value as missing.
#'
#' @section The forest:
#' Each tree is grown on a bootstrap sample of the training rows, and each split
#' is the best among `mtry` predictors drawn afresh. The forest predicts the
#' mean of its trees' predictions, and its class is the most probable one, with
#' ties drawn at random. The defaults are those of ranger's regression forest,
#' and of its forest with `probability = TRUE`.
#'
#' * **Factors** are cut in the order of their levels, as by ranger's default. A
#'   level that the node did not see goes by its place in that order. A level
#'   that no training row has counts as missing, unless the factor is ordered.
#' * **Missing values** are tried on each side of every cut, and also apart from
#'   all other values. If the node had none in training, they go to the side
#'   that had more rows, counting a row once however often it was drawn.
#'
#' @param cp Number from 0 to 1, the complexity parameter. A branch is pruned
#'   unless it lowers the training error by more than this for each of its
#'   splits, as a share of the error with no splits. The error is the number of
#'   rows misclassified, or the sum of squares.
#' @param min_split Whole number: the fewest rows that a node needs to be split.
#' @param min_leaf Whole number: the fewest rows in a leaf. Unlike rpart's
#'   `minbucket`, it does not follow `min_split`, so lower both for a larger
#'   tree.
#' @param max_depth Whole number or `Inf`: the most splits above a leaf.
#' @param trees Whole number of trees.
#' @param mtry Whole number of predictors tried at each split, or all of them if
#'   there are fewer. `NULL` is the square root of their number, rounded down.
#' @param min_node Whole number: a node with this many rows or fewer is not
#'   split. `NULL` is 10 for classes and 5 for a numeric response.
#' @return A list of class `cvmoments_learner`.
#' @references
#' Breiman, L., Friedman, J. H., Olshen, R. A. and Stone, C. J. (1984).
#' *Classification and Regression Trees*. Routledge.
#' \doi{10.1201/9781315139470}
#'
#' Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5--32.
#' \doi{10.1023/A:1010933404324}
#'
#' Wright, M. N. and Ziegler, A. (2017). ranger: a fast implementation of random
#' forests for high dimensional data in C++ and R. *Journal of Statistical
#' Software*, 77(1), 1--17. \doi{10.18637/jss.v077.i01}
#' @seealso [learners] for the other built-in learners.
#' @examples
#' learner_cart(cp = 0.05)
#'
#' learners <- list(learner_cart(), learner_forest(trees = 100))
#' cv_error(Species ~ ., iris, learners, seed = 1)
#' @export
learner_cart <- function(cp = 0.01, min_split = 20, min_leaf = 7,
                         max_depth = 30) {
  built_in_learner("cart", list(
    cp = cp, min_split = min_split, min_leaf = min_leaf, max_depth = max_depth
  ))
}

cart_kind <- function() {
  new_kind(
    list(
      cp = number_setting(0, 1), min_split = whole_setting(1),
      min_leaf = whole_setting(1),
      max_depth = whole_setting(0, .Machine$integer.max, infinite = TRUE)
    ),
    predicts = c("classes", "probabilities", "numbers")
  )
}

#' @rdname learner_cart
#' @export
learner_forest <- function(trees = 500, mtry = NULL, min_node = NULL) {
  built_in_learner(
    "forest", list(trees = trees, mtry = mtry, min_node = min_node)
  )
}

forest_kind <- function() {
  new_kind(
    list(
      trees = whole_setting(1, 1e6), mtry = optional_setting(whole_setting(1)),
      min_node = optional_setting(whole_setting(1))
    ),
    predicts = c("classes", "probabilities", "numbers"),
    models = function(settings) settings$trees
  )
}
