! From a matrix of votes to labels and probabilities, with Fortran's own 1-based, column-major arrays.
!
!     gfortran aggregate.f90 $(pkg-config --libs truelabel) -o aggregate

! The part of truelabel.h that this program uses. Other functions are declared in the same way.
module truelabel
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: TL_OK = 0, TL_COLUMN_MAJOR = 1
  integer(c_int32_t), parameter :: TL_MISSING = ibset(0_c_int32_t, 31)

  interface
    type(c_ptr) function tl_context_new() bind(c)
      import
    end function

    subroutine tl_context_free(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    subroutine tl_context_set_index_base(context, base) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: base
    end subroutine

    subroutine tl_context_set_layout(context, layout) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: layout
    end subroutine

    type(c_ptr) function tl_context_error(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    type(c_ptr) function tl_context_warning_text(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int32_t) function tl_annotations_from_matrix(context, labels, n_tasks, n_workers, n_classes, out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(in) :: labels(*)
      integer(c_size_t), value :: n_tasks, n_workers, n_classes
      type(c_ptr), intent(out) :: out
    end function

    subroutine tl_annotations_free(annotations) bind(c)
      import
      type(c_ptr), value :: annotations
    end subroutine

    integer(c_int32_t) function tl_dawid_skene_fit(context, annotations, options, out) bind(c)
      import
      type(c_ptr), value :: context, annotations, options
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int32_t) function tl_dawid_skene_labels(context, model, out, len) bind(c)
      import
      type(c_ptr), value :: context, model
      integer(c_int32_t), intent(inout) :: out(*)
      integer(c_size_t), value :: len
    end function

    integer(c_int32_t) function tl_dawid_skene_probas(context, model, out, len) bind(c)
      import
      type(c_ptr), value :: context, model
      real(c_double), intent(inout) :: out(*)
      integer(c_size_t), value :: len
    end function

    subroutine tl_dawid_skene_free(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine

    integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  function text(string)
    type(c_ptr), intent(in) :: string
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(string, characters, [strlen(string)])
    text = transfer(characters, repeat(' ', size(characters)))
  end function

  subroutine check(context, status)
    use, intrinsic :: iso_fortran_env, only: error_unit
    type(c_ptr), intent(in) :: context
    integer(c_int32_t), intent(in) :: status
    character(:), allocatable :: warnings
    if (status /= TL_OK) error stop text(tl_context_error(context))
    warnings = text(tl_context_warning_text(context))
    if (warnings /= '') write (error_unit, '(2a)') 'warning: ', warnings
  end subroutine
end module

program aggregate
  use truelabel
  implicit none

  integer(c_size_t), parameter :: n_tasks = 6, n_workers = 4, n_classes = 3
  integer(c_int32_t) :: votes(n_tasks, n_workers), labels(n_tasks)
  real(c_double) :: probas(n_tasks, n_classes)
  type(c_ptr) :: context, annotations, model
  integer(c_size_t) :: task

  ! Made-up votes for the classes 1 to 3.
  votes(:, 1) = [1, 2, 3, 3, 2, 1]
  votes(:, 2) = [1, 2, 3, 3, 1, 1]
  votes(:, 3) = [1, TL_MISSING, 3, 2, 2, 1]
  votes(:, 4) = [2, 2, 1, 3, 2, TL_MISSING]

  context = tl_context_new()
  call tl_context_set_index_base(context, 1)
  call tl_context_set_layout(context, TL_COLUMN_MAJOR)
  call check(context, tl_annotations_from_matrix(context, votes, n_tasks, n_workers, n_classes, annotations))
  call check(context, tl_dawid_skene_fit(context, annotations, c_null_ptr, model))
  call check(context, tl_dawid_skene_labels(context, model, labels, n_tasks))
  call check(context, tl_dawid_skene_probas(context, model, probas, n_tasks * n_classes))

  do task = 1, n_tasks
    print '(a, i0, a, i0, a, f4.2, a)', 'task ', task, ' is class ', labels(task), ' (', probas(task, labels(task)), ')'
  end do

  call tl_dawid_skene_free(model)
  call tl_annotations_free(annotations)
  call tl_context_free(context)
end program
