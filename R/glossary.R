#' Glossary
#'
#' The terms that the help pages and print-outs use, in the order in which they
#' build on each other.
#'
#' @section The four parts of a study:
#' \describe{
#'   \item{Population}{Where samples come from: a distribution, or a large data
#'   set. Because it is known, so is any model's performance on new rows. See
#'   [populations].}
#'   \item{Learner}{A recipe for fitting, such as logistic regression. Applied
#'   to a sample, it gives a *model*. See [learners].}
#'   \item{Metric}{A number that says how well a model predicts, such as the
#'   error rate or the area under the ROC curve (AUC). See [metrics].}
#'   \item{Estimator}{A way to estimate a metric from one sample, such as
#'   10-fold cross-validation. See [estimators].}
#' }
#'
#' @section Data:
#' \describe{
#'   \item{Response, predictors}{What is predicted, and the columns that it is
#'   predicted from. Predictors are also called *attributes*. A *nominal* one
#'   has categories with no order.}
#'   \item{Event}{The second of two classes, whose probability is modelled.}
#'   \item{Group}{Rows that belong together, such as one patient's visits.}
#'   \item{Cell}{One combination of the values of nominal predictors.}
#'   \item{Plasmode}{A population that takes its predictors from real rows and
#'   draws their responses from a model.}
#' }
#'
#' @section Estimating:
#' \describe{
#'   \item{Truth}{The performance on new rows of the model fitted to the whole
#'   sample. It differs from sample to sample. For the error rate it is called
#'   the true error or generalisation error, `ge` in column names. In
#'   [holdout_moments()] it is that of the model fitted to the training rows.}
#'   \item{Loss}{How badly one row is predicted, such as its squared residual.
#'   A metric that averages losses is a *mean over rows*. The AUC is not one.}
#'   \item{Apparent value}{A model's performance on its own training rows. The
#'   amount by which this flatters the model is its *optimism*.}
#'   \item{Holdout}{One split into training rows and test rows. The error on
#'   the test rows is `he` in column names.}
#'   \item{Fold}{One of the parts into which cross-validation divides the rows.
#'   Each is held out in turn, and the mean of their errors is `ce` in column
#'   names. *Leave-one-out* has one fold for each row.}
#'   \item{Stratified}{Drawn or divided so that the classes keep their shares.}
#'   \item{Pooled}{Measured once on the held-out predictions of several splits
#'   together, instead of split by split.}
#'   \item{Out of bag}{The rows that a bootstrap resample leaves out.}
#'   \item{Baseline}{The performance of a model with no predictors.}
#'   \item{Bayes error}{The lowest error rate that any model could reach.}
#' }
#'
#' @section Judging an estimate:
#' \describe{
#'   \item{Replicate}{One simulated study: a sample, its model, the truth and
#'   the estimates. `reps` counts them.}
#'   \item{Moments}{Means, variances and covariances over all possible samples.}
#'   \item{Bias}{The mean of the estimate minus the truth.}
#'   \item{Root mse}{The square root of the mean squared difference between the
#'   estimate and the truth, `rmse` in column names. It is the typical size of
#'   a miss, in the metric's own units, and includes both bias and noise.}
#'   \item{Coverage}{The share of samples whose interval contains the truth.}
#'   \item{Standard error of a simulation}{How far a simulated figure would
#'   typically move with another seed. It is printed in brackets, in units of
#'   the last digit: 0.031(2) is 0.031 with a standard error of 0.002. More
#'   replicates shrink it, whereas only more rows shrink root mse.}
#'   \item{Exact}{Computed without simulation, and right to within rounding. See
#'   [exact_methods].}
#' }
#' @name glossary
NULL
