# Draws a tree or a network, cut down to fit if it is large.

#' Draw an ID3 tree or an info-fuzzy network
#'
#' Both are drawn from left to right, and a branch's width shows its share of
#' the training rows. In a tree, each branch is labelled with its test and each
#' leaf with its class. In an info-fuzzy network, each layer is headed by its
#' predictor, and each terminal node is joined to the classes by its weights.
#'
#' A large model is cut down to the nodes with the most rows. An open circle
#' then stands for the nodes left out, and carries the sum of their weights.
#'
#' @param object,x A model from [id3()] or [ifn()].
#' @param max_leaves The most leaves or terminal nodes to draw: a whole number,
#'   `Inf`, or `NULL` for 14 in a tree and 18 in an info-fuzzy network.
#' @param max_depth The most splits to draw on any path: a whole number, `Inf`,
#'   or `NULL` for 6 in a tree and 9 in an info-fuzzy network. The defaults suit
#'   a figure of 7 by 5 inches.
#' @param ... For `plot()`, passed to `autoplot()`, where it must be empty.
#' @return `autoplot()` returns a ggplot. `plot()` draws it, and returns it
#'   invisibly.
#' @examples
#' autoplot(id3(Species ~ ., iris))
#' plot(ifn(Species ~ ., iris))
#' @export
autoplot.cvmoments_model <- function(object, ..., max_leaves = NULL,
                                     max_depth = NULL) {
  check_no_dots(...)
  is_tree <- inherits(object, "cvmoments_id3")
  max_leaves <- max_leaves %||% if (is_tree) 14 else 18
  max_leaves <- check_whole(max_leaves, 1, infinite = TRUE)
  max_depth <- max_depth %||% if (is_tree) 6 else 9
  max_depth <- check_whole(max_depth, 0, infinite = TRUE)
  object <- check_model(object)

  unpacked <- unpack_nodes(object, digits = 4)
  collapsed <- collapse_nodes(unpacked$nodes, max_leaves, max_depth)
  nodes <- lay_out_nodes(collapsed$nodes)
  drawing <- if (is_tree) {
    draw_tree(nodes)
  } else {
    weights <- sum_weights(network_weights(unpacked), collapsed$owner)
    draw_network(nodes, weights)
  }
  heading <- model_heading(object, unpacked$nodes)
  ggplot2::ggplot() +
    model_theme() +
    drawing +
    ggplot2::labs(
      title = heading[[1]], subtitle = heading[[2]], x = NULL, y = NULL,
      caption = if (any(nodes$hidden > 0)) {
        "Open circles stand for nodes left out: see max_leaves and max_depth."
      }
    )
}

#' @rdname autoplot.cvmoments_model
#' @export
plot.cvmoments_model <- function(x, ...) {
  invisible(print(autoplot(x, ...)))
}

# Trees ------------------------------------------------------------------------

draw_tree <- function(nodes) {
  deepest <- max(nodes$depth)
  width <- max(12, model_text_columns %/% max(deepest, 1))
  tips <- nodes[nodes$tip, ]
  tested <- show_label(nodes$attribute[nodes$parent])
  list(
    draw_branches(nodes),
    label_branches(nodes, tested, width, vjust = -0.45, colour = "grey30"),
    label_branches(nodes, nodes$branch, width, vjust = 1.4, fontface = "bold"),
    draw_circles(tips, deepest, class_colours(tips$class)),
    ggplot2::scale_x_continuous(
      breaks = NULL, limits = c(min(0, deepest - 1), deepest),
      expand = c(0.015, 0)
    ),
    label_right_side(tips$y, describe_tips(tips, 20))
  )
}

# Networks ---------------------------------------------------------------------

draw_network <- function(nodes, weights) {
  layers <- seq_len(max(nodes$depth))
  class_x <- length(layers) + max(1, length(layers) / 3)
  width <- max(8, floor(model_text_columns / class_x))
  tested <- nodes$attribute[nodes$parent][match(layers, nodes$depth)]
  values <- sub("^(=|in) ", "", nodes$branch)
  classes <- place_classes(nodes, weights)
  weights$y <- nodes$y[weights$node]
  weights$class_y <- classes$y[match(weights$class, classes$class)]
  list(
    draw_branches(nodes),
    label_branches(nodes, values, width, vjust = -0.5),
    draw_weights(weights, length(layers), class_x),
    draw_circles(nodes, nodes$depth, "grey35"),
    ggplot2::geom_point(
      ggplot2::aes(class_x, .data$y), classes,
      shape = 15, size = 3
    ),
    ggplot2::scale_x_continuous(
      breaks = c(layers - 0.5, class_x),
      labels = c(shorten(show_label(tested), 2 * width - 4), "Class"),
      position = "top", expand = c(0.02, 0),
      guide = ggplot2::guide_axis(
        n.dodge = 1 + any(nchar(show_label(tested), "width") > width - 2)
      )
    ),
    label_right_side(classes$y, classes$label)
  )
}

# Sum the weights of the terminal nodes that each drawn node stands for. Returns
# a data frame of `node`, `class` (an integer) and `weight`.
sum_weights <- function(weights, owner) {
  by_class <- t(matrix(weights$weight, nlevels(weights$class)))
  node <- owner[unique(weights$node)]
  summed <- rowsum(by_class, node)
  at <- which(summed != 0, arr.ind = TRUE, useNames = FALSE)
  data.frame(
    node = sort(unique(node))[at[, 1]], class = at[, 2], weight = summed[at]
  )
}

# Spread the classes out, each near the nodes that favour it.
place_classes <- function(nodes, weights) {
  class <- union(weights$class, as.integer(nodes$class[[1]]))
  pull <- pmax(weights$weight, 0)
  by_class <- factor(weights$class, class)
  height <- tapply(pull * nodes$y[weights$node], by_class, sum) /
    tapply(pull, by_class, sum)
  class <- class[order(-height)]
  data.frame(
    class = class,
    y = -0.5 - (seq_along(class) - 0.5) * sum(nodes$tip) / length(class),
    label = shorten(show_label(levels(nodes$class)[class]), 24)
  )
}

draw_weights <- function(weights, from, to) {
  if (nrow(weights) == 0) {
    return(NULL)
  }
  signs <- c("positive", "negative")
  weights$sign <- factor(signs[1 + (weights$weight < 0)], signs)
  list(
    ggplot2::geom_segment(
      ggplot2::aes(
        from, .data$y,
        xend = to, yend = .data$class_y, linewidth = abs(.data$weight),
        colour = .data$sign, linetype = .data$sign
      ),
      weights,
      alpha = 0.85
    ),
    ggplot2::scale_linewidth(
      "Weight (bits)",
      range = c(0.2, 2.5), limits = c(0, NA),
      breaks = function(limits) setdiff(pretty(limits, 4), 0),
      guide = ggplot2::guide_legend(order = 1)
    ),
    ggplot2::scale_colour_manual(
      NULL,
      values = c(positive = "#0072B2", negative = "#D55E00")
    ),
    ggplot2::scale_linetype_manual(
      NULL,
      values = c(positive = "solid", negative = "22")
    )
  )
}

# What both are drawn with -----------------------------------------------------

# Give each tip a row, and centre each other node on its children. A node's
# branch runs from `depth - 1` to `depth`, at the height `y`.
lay_out_nodes <- function(nodes) {
  y <- top <- bottom <- ifelse(nodes$tip, -cumsum(nodes$tip), NA_real_)
  for (i in rev(nodes$node)) {
    y[i] <- (top[i] + bottom[i]) / 2
    parent <- nodes$parent[[i]]
    if (!is.na(parent)) {
      top[parent] <- y[i]
      bottom[parent] <- min(bottom[parent], y[i], na.rm = TRUE)
    }
  }
  nodes$y <- y
  nodes$parent_y <- y[nodes$parent]
  nodes$thickness <- 0.25 + 1.25 * nodes$n / nodes$n[[1]]
  nodes
}

# Layers for the branches, and for dotted lines from the tips to the far side.
draw_branches <- function(nodes) {
  deepest <- max(nodes$depth)
  elbows <- nodes[rep(nodes$node[-1], each = 3), ]
  corner <- rep_len(1:3, nrow(elbows))
  elbows$x <- elbows$depth - (corner < 3)
  elbows$y[corner == 1] <- elbows$parent_y[corner == 1]
  list(
    ggplot2::geom_segment(
      ggplot2::aes(.data$depth, .data$y, xend = deepest, yend = .data$y),
      nodes[nodes$tip & nodes$depth < deepest, ],
      colour = "grey65", linewidth = 0.3, linetype = "dotted"
    ),
    ggplot2::geom_path(
      ggplot2::aes(.data$x, .data$y, group = .data$node), elbows,
      colour = "grey65", linewidth = elbows$thickness, linejoin = "mitre"
    )
  )
}

# A layer of text along the branches.
label_branches <- function(nodes, text, width, ...) {
  nodes$text <- shorten(text, width)
  ggplot2::geom_text(
    ggplot2::aes(.data$depth - 0.5, .data$y, label = .data$text), nodes[-1, ],
    size = model_text_size, ...
  )
}

# A layer of circles, open where nodes were left out.
draw_circles <- function(nodes, x, fill) {
  nodes$x <- x
  ggplot2::geom_point(
    ggplot2::aes(.data$x, .data$y), nodes,
    shape = 21, size = 2.2, colour = "grey20",
    fill = ifelse(nodes$hidden > 0, "white", fill)
  )
}

# Labels go on a right-hand axis, because ggplot2 leaves room for an axis.
label_right_side <- function(y, labels) {
  ggplot2::scale_y_continuous(
    breaks = y, labels = labels, position = "right",
    expand = ggplot2::expansion(mult = 0.04, add = 0.3)
  )
}

# Colour only repeats the labels, so the plot can be read without it.
class_colours <- function(classes) {
  palette <- if (nlevels(classes) <= 8) {
    grDevices::palette.colors(9, "Okabe-Ito")[c(6, 2, 4, 8, 3, 7, 5, 1)]
  } else {
    grDevices::hcl.colors(nlevels(classes), "viridis")
  }
  unname(palette)[as.integer(classes)]
}

model_theme <- function() {
  ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid = ggplot2::element_blank(),
      axis.text = ggplot2::element_text(colour = "grey10"),
      axis.text.x.top = ggplot2::element_text(face = "bold"),
      axis.text.y.right = ggplot2::element_text(hjust = 0),
      legend.position = "bottom",
      legend.justification = "left",
      legend.margin = ggplot2::margin(),
      plot.title.position = "plot",
      plot.caption.position = "plot"
    )
}

model_text_size <- 2.7

# Characters of that size that fit across the branches of a 7-inch figure.
model_text_columns <- 84

# Large models -----------------------------------------------------------------

# Cuts a large tree down to the nodes with the most rows, for display. A node
# that loses all its children represents its whole subtree. If it loses only
# some, those are merged into one child. Returns a list. `nodes` has the nodes
# shown, renumbered, with the columns `tip` (whether no children are shown) and
# `hidden` (how many leaves it represents, if more than one, or else 0). `owner`
# gives, for each original node, the shown node that represents it.
collapse_nodes <- function(nodes, max_leaves, max_depth = Inf) {
  parent <- nodes$parent
  kept <- largest_nodes(nodes, max_leaves, max_depth)
  beside_kept <- which(!kept & parent %in% parent[kept])
  stand_in <- integer(nrow(nodes))
  stand_in[parent[beside_kept]] <- beside_kept

  owner <- nodes$node
  owner[beside_kept] <- stand_in[parent[beside_kept]]
  for (i in setdiff(which(!kept), beside_kept)) {
    owner[i] <- owner[parent[i]]
  }
  shown <- which(owner == nodes$node)
  owner <- match(owner, shown)
  is_leaf <- is.na(nodes$attribute)
  leaves <- tabulate(owner[is_leaf], length(shown))

  collapsed <- merge_siblings(nodes, beside_kept, stand_in)[shown, ]
  collapsed$node <- seq_along(shown)
  collapsed$parent <- owner[collapsed$parent]
  collapsed$tip <- leaves > 0
  collapsed$hidden <- ifelse(leaves > 1, leaves, 0L)
  list(nodes = collapsed, owner = owner)
}

# Says which nodes to keep. Keeping a node adds one tip to the display, unless
# it is the last of its siblings: that one already had a tip, as the child into
# which the hidden siblings were merged.
largest_nodes <- function(nodes, max_leaves, max_depth) {
  queue <- order(-nodes$n)
  queue <- queue[nodes$depth[queue] <= max_depth]
  tips <- 1 + cumsum(duplicated(nodes$parent[queue], fromLast = TRUE))
  nodes$node %in% queue[tips <= max_leaves]
}

# Relabels one of each set of hidden siblings to represent them all.
merge_siblings <- function(nodes, siblings, stand_in) {
  groups <- split(siblings, nodes$parent[siblings])
  groups <- groups[lengths(groups) > 1]
  at <- stand_in[as.integer(names(groups))]
  nodes$branch[at] <- sprintf("(%d others)", lengths(groups))
  nodes$n[at] <- vapply(groups, function(i) sum(nodes$n[i]), integer(1))
  nodes$attribute[at] <- NA
  nodes
}
