"""The puppet interface of Oshita, Senju and Morishige: from hands to balanced goals."""
